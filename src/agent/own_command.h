#pragma once

#include <string>

namespace bunraku {

/// Replaces this process with `program`, given the arguments that this one was. Throws Error if it cannot.
[[noreturn]] void run_own_command_again(const std::string& program);

}  // namespace bunraku
