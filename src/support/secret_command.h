#pragma once

// Every user can read a process's arguments, so a shell gets a command that holds a secret through a descriptor.

#include <string>
#include <vector>

namespace bunraku {

/// Whether `arguments` are sh, dash or bash, then -c and a command.
bool is_shell_command(const std::vector<std::string>& arguments);

struct HiddenCommand {
  std::vector<std::string> arguments;
  std::string script;  ///< For the shell's descriptor 3.
};

/// The same command, with the same $0, positional parameters, variables and descriptors. Only $0 stays an argument.
HiddenCommand hide_shell_command(const std::vector<std::string>& arguments);

}  // namespace bunraku
