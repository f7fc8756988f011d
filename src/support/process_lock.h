#pragma once

#include <sys/types.h>

#include <optional>
#include <string_view>

#include "support/files.h"

// POSIX record locks. Unlike those of file_lock.h, a lock belongs to one process and names it: no child inherits it, so
// it is free the moment that its process ends. Closing any descriptor of the file releases it too.
namespace bunraku {

struct LockHolder {
  pid_t process = 0;  ///< 0 if it is in a namespace that we cannot see.
  off_t start = 0;
};

/// Locks the file from `start` on, without waiting. If another process is in the way, the result names it.
/// Throws Error naming `path` when the system refuses.
[[nodiscard]] std::optional<LockHolder> lock_for_process(const Descriptor& file, std::string_view path,
                                                         off_t start = 0);
/// Another process that has a lock on the file, from `start` on.
std::optional<LockHolder> find_lock_holder(const Descriptor& file, std::string_view path, off_t start = 0);
void unlock_from(const Descriptor& file, std::string_view path, off_t start);

}  // namespace bunraku
