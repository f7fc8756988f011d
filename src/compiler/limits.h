#pragma once

#include <atomic>

#include "support/function_ref.h"
#include "support/process_limits.h"

namespace bunraku {

class Settings;

/// Those of the settings `compile_timeout` and `compile_memory_limit`.
ProcessLimits compile_limits(const Settings& settings);

/// Runs `work` under `compile_limits`, for commands that compile in their own process.
/// Calls do not nest.
///
/// Past a limit, the next expression that is evaluated throws Error, which so gets a location. Work that reaches none,
/// such as a loop in Ruby or a wait for a program, cannot be unwound: the process then prints the error, kills the
/// programs that `work` started, and exits with 1. So `work` must leave nothing half written.
void within_compile_limits(const Settings& settings, FunctionRef<void()> work);

namespace detail {

/// Set by a signal handler.
inline std::atomic<bool> compile_limit_passed = false;
[[noreturn]] void throw_compile_limit();

}  // namespace detail

/// Throws Error if the running `within_compile_limits` has passed a limit.
inline void check_compile_limits() {
  if (detail::compile_limit_passed) detail::throw_compile_limit();
}

}  // namespace bunraku
