#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace bunraku::cli {

std::string program_help(std::span<const Command* const> commands);
std::string command_help(const Command& command);

/// Writes the man pages and completion scripts, laid out as under /usr/local/share.
void export_help(std::span<const Command* const> commands, const std::string& directory);

}  // namespace bunraku::cli
