#pragma once

#include <span>
#include <string>

#include "cli/command.h"

// Help, the man pages and the completion scripts, all made from the table of commands.
namespace bunraku::cli {

/// "-e, --execute CODE", or the same without the letter.
std::string flag_synopsis(const Flag& flag);

std::string program_help(std::span<const Command* const> commands);
std::string command_help(const Command& command);

/// bunraku(1), in roff.
std::string program_man_page(std::span<const Command* const> commands);
/// bunraku-NAME(1).
std::string command_man_page(const Command& command);

/// Scripts that complete commands, actions, flags and settings, and otherwise file names.
std::string bash_completion(std::span<const Command* const> commands);
std::string zsh_completion(std::span<const Command* const> commands);

/// Writes the man pages and completion scripts, laid out as under /usr/local/share.
void export_help(std::span<const Command* const> commands, const std::string& directory);

}  // namespace bunraku::cli
