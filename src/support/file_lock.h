#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include <optional>
#include "support/files.h"

// Exclusive locks, by flock. One lasts until every copy of its descriptor is closed, so it never outlives its holders;
// a forked child holds a copy until it runs another program. All throw Error naming the path when the system refuses.
namespace bunraku {

/// Waits for the lock on a directory that exists. If it has to wait, it first logs `notice`, unless that is empty.
[[nodiscard]] Descriptor lock_directory(const std::string& path, std::string_view notice = "");
/// The same for a file, which is made if need be.
[[nodiscard]] Descriptor lock_file(const std::string& path, mode_t mode = 0666, std::string_view notice = "");
/// False if another holds the lock.
bool try_lock(const Descriptor& file, std::string_view path);

// For a lock that is only a precaution. Where the file system has no locks, as on some networks, these go on without.
[[nodiscard]] Descriptor lock_directory_if_possible(const std::string& path);
/// False only if another holds the lock.
bool try_lock_if_possible(int fd);
void unlock(int fd);

// POSIX record locks. Unlike those above, a lock belongs to one process and names it: no child inherits it, so it is
// free the moment that its process ends. Closing any descriptor of the file releases it too.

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
