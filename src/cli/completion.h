#pragma once

#include <span>
#include <string>

#include "cli/command.h"

// Scripts that complete commands, actions, flags and settings, and otherwise file names.
namespace bunraku::cli {

std::string bash_completion(std::span<const Command* const> commands);
std::string zsh_completion(std::span<const Command* const> commands);

}  // namespace bunraku::cli
