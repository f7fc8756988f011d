#include "support/file_stamp.h"

#include <ctime>
#include "support/clock.h"

namespace bunraku {

FileStamp FileStamp::of(const struct stat& status) {
  return {status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

std::optional<FileStamp> FileStamp::of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(of(status)) : std::nullopt;
}

bool FileStamp::is_recent(double seconds) const {
  // Linux stamps files with a clock that ticks every few milliseconds, and old file systems keep only whole seconds.
  const double tick = changed_nanoseconds == 0 ? 2 : 0.02;
  const timespec present = now();
  const double age = static_cast<double>(present.tv_sec - changed_seconds) +
                     (static_cast<double>(present.tv_nsec - changed_nanoseconds) / 1e9);
  return age > -tick && age < seconds + tick;
}

}  // namespace bunraku
