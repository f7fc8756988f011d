#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "support/files.h"
#include "support/non_copyable.h"

namespace bunraku {

/// TMPDIR, or /tmp.
std::string temporary_directory();

/// A new private directory, which is removed with all that it holds when this object is.
class Scratch : NonCopyable {
 public:
  struct Temporary {
    std::string_view prefix;  ///< Of its name.
    /// Unless empty, runs with the same key get the same name while it is free, for caches that go by paths.
    std::string_view key;
  };

  /// In the temporary directory. Its path has no links.
  explicit Scratch(Temporary temporary);
  /// In `home`. The caller must hold a lock that keeps others out of `home`, because what killed runs left there is
  /// cleared away.
  explicit Scratch(std::string home);
  ~Scratch();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return join_path(path_, name); }
  /// Leaves it for the next run to clear away.
  void abandon() { abandoned_ = true; }

 private:
  std::string home_;
  std::string path_;
  bool abandoned_ = false;
};

/// For files that nobody sees before a later rename. The umask applies.
Descriptor create_file(const std::string& path, mode_t mode = 0666);
void write_new_file(const std::string& path, std::string_view bytes);

}  // namespace bunraku
