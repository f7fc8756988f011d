#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace bunraku::cli {

std::string program_help(std::span<const Command* const> commands);
std::string command_help(const Command& command);

}  // namespace bunraku::cli
