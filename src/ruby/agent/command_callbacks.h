#pragma once

namespace bunraku::ruby {

/// What Ruby needs to run commands as we do: the known secrets, secret shell commands, and the limits on output.
void define_command_callbacks();

}  // namespace bunraku::ruby
