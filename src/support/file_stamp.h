#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

namespace bunraku {

/// What changes when a file is edited or replaced.
struct FileStamp {
  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t changed_seconds = 0;
  int64_t changed_nanoseconds = 0;

  static FileStamp of(const struct stat& status);
  /// Follows links. Nothing, with the reason in errno, if there is no such file.
  static std::optional<FileStamp> of(const std::string& path);

  /// Whether the file changed within the last `seconds`, or so shortly before that the file system's clock may give a
  /// further change the same stamp.
  bool is_recent(double seconds = 0) const;
  bool operator==(const FileStamp&) const = default;
};

}  // namespace bunraku
