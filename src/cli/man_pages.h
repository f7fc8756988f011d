#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace bunraku::cli {

/// bunraku(1), in roff.
std::string program_man_page(std::span<const Command* const> commands);
/// bunraku-NAME(1).
std::string command_man_page(const Command& command);

}  // namespace bunraku::cli
