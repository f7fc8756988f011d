#pragma once

namespace bunraku::ruby {

/// Lets Bunraku::ParsedYAML use our reader in place of Psych's, which takes ten times as long.
void define_yaml_callbacks();

}  // namespace bunraku::ruby
