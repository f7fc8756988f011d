#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.h"

namespace bunraku::cli {

/// The flags that every command takes.
std::span<const Flag> common_flags();

/// Sorts what follows the command's name into the invocation's words, flags and settings.
void parse_arguments(Invocation& invocation, std::vector<std::string> arguments);

/// The name that messages and help give the program: "bunraku", or the link that it was started by.
std::string& program_name();

/// Each of `lines` as a command line: after `indent` and the program's name.
std::string command_lines(const Command& command, std::string_view lines, std::string_view indent);

}  // namespace bunraku::cli
