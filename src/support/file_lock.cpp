#include "support/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "support/error.h"
#include "support/log.h"

namespace bunraku {
namespace {

Descriptor wait_for_flock(Descriptor file, const std::string& path, std::string_view notice) {
  if (!file) throw system_failure("lock", path);
  if (try_lock(file, path)) return file;
  if (!notice.empty()) log::notice(std::string(notice));
  if (TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX)) != 0) throw system_failure("lock", path);
  return file;
}

}  // namespace

Descriptor lock_directory(const std::string& path, std::string_view notice) {
  return wait_for_flock(open_directory(path), path, notice);
}

Descriptor lock_file(const std::string& path, mode_t mode, std::string_view notice) {
  return wait_for_flock(Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, mode)), path, notice);
}

bool try_lock(const Descriptor& file, std::string_view path) {
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw system_failure("lock", path);
  return false;
}

Descriptor lock_directory_if_possible(const std::string& path) {
  Descriptor directory = open_directory(path);
  TEMP_FAILURE_RETRY(flock(directory.get(), LOCK_EX));
  return directory;
}

bool try_lock_if_possible(int fd) { return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void unlock(int fd) { flock(fd, LOCK_UN); }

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
