#include "support/process_lock.h"

#include <fcntl.h>

#include <cerrno>

#include "support/error.h"

namespace bunraku {

std::optional<LockHolder> lock_for_process(const Descriptor& file, std::string_view path, off_t start) {
  const struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start};
  while (fcntl(file.get(), F_SETLK, &range) != 0) {
    if (errno != EAGAIN && errno != EACCES) throw system_failure("lock", path);
    // No holder is found if the lock has just been released.
    if (const std::optional<LockHolder> holder = find_lock_holder(file, path, start)) return holder;
  }
  return std::nullopt;
}

std::optional<LockHolder> find_lock_holder(const Descriptor& file, std::string_view path, off_t start) {
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start};
  if (fcntl(file.get(), F_GETLK, &range) != 0) throw system_failure("lock", path);
  return range.l_type == F_UNLCK ? std::nullopt : std::optional(LockHolder{range.l_pid, range.l_start});
}

void unlock_from(const Descriptor& file, std::string_view path, off_t start) {
  const struct flock range{.l_type = F_UNLCK, .l_whence = SEEK_SET, .l_start = start};
  if (fcntl(file.get(), F_SETLK, &range) != 0) throw system_failure("unlock", path);
}

}  // namespace bunraku
