#pragma once

#include <sys/types.h>

#include <cstddef>

#include "support/function_ref.h"

// None of these allocates, so a signal handler may call them.
namespace bunraku {

/// Visits the processes that the main thread of `process` has started.
void each_child_process(pid_t process, FunctionRef<void(pid_t)> visit);

/// Kills one of our own children and the programs that it is waiting for.
void kill_with_descendants(pid_t process);

/// 0 if the process has gone.
size_t resident_bytes(pid_t process);

}  // namespace bunraku
