#pragma once

#include <sys/types.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/non_copyable.h"

struct archive;

namespace bunraku {

/// Reads a tar archive, gzipped or not, from start to end. It loads libarchive. Every call may throw Error.
class TarReader : NonCopyable {
 public:
  struct Entry {
    std::string path;
    mode_t mode = 0;
    std::optional<std::string> hard_link;  ///< The path of the original.
  };

  /// `fd`, which may be a pipe, stays the caller's. `start` is what has been read from it already.
  TarReader(int fd, std::string name, std::string_view start = "");

  /// Skips what is left of the last entry. Nothing at the end.
  std::optional<Entry> next_entry();
  /// More of the entry's contents, which last until the next call. Empty at their end.
  std::string_view read_some();

  /// "cannot unpack NAME: REASON".
  Error invalid(std::string_view reason) const;

 private:
  static ssize_t supply(archive* reader, void* self, const void** bytes);
  ssize_t check(ssize_t status) const;

  int fd_;
  std::string name_;
  std::string start_;
  bool started_ = false;
  int read_error_ = 0;
  std::array<char, 65536> input_{};
  std::array<char, 65536> output_{};
  std::unique_ptr<archive, int (*)(archive*)> reader_;
};

inline bool is_gzipped(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

}  // namespace bunraku
