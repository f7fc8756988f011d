#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace bunraku::cli {

/// Its own flags, then the common ones that those do not hide. A common flag loses a letter that one of its own has.
std::vector<Flag> all_flags(const Command& command);

/// Sorts what follows the command's name into the invocation's words, flags and settings.
void parse_arguments(Invocation& invocation, std::vector<std::string> arguments);

/// The name that messages and help give the program: "bunraku", or the link that it was started by.
std::string& program_name();

/// Each of `lines` as a command line: after `indent` and the program's name.
std::string command_lines(const Command& command, std::string_view lines, std::string_view indent);

}  // namespace bunraku::cli
