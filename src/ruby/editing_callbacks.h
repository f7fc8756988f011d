#pragma once

namespace bunraku::ruby {

/// With these Ruby makes, adds and removes resources of the catalog that is being compiled, and opens local frames.
void define_editing_callbacks();

}  // namespace bunraku::ruby
