#pragma once

#include <sys/types.h>

#include <cstddef>

namespace bunraku {

/// Kills one of our own children and the programs that it is waiting for.
void kill_with_descendants(pid_t process);

/// 0 if the process has gone.
size_t resident_bytes(pid_t process);

}  // namespace bunraku
