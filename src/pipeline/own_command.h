#pragma once

#include <string>

namespace bunraku {

/// Replaces this process with `program`, given the arguments that this one was. Throws Error if it cannot.
[[noreturn]] void run_own_command_again(const std::string& program);

/// For a service that restarts on SIGHUP: keeps that signal waiting, across a restart too, until the service is ready
/// for it. Otherwise it would end the process.
void hold_reload_signal();
void release_reload_signal();

/// Throws Error if `program` cannot be run, as in the midst of an upgrade.
void require_runnable(const std::string& program);

}  // namespace bunraku
