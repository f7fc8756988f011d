#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "support/files.h"

namespace bunraku {

/// A new directory in `home`, which goes when this does. The caller must hold a lock that keeps others out of `home`,
/// because what killed runs left there is cleared away.
class Scratch {
 public:
  explicit Scratch(std::string home);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& path() const { return path_; }
  /// Leaves it for the next run to clear away.
  void abandon() { abandoned_ = true; }

 private:
  std::string home_;
  std::string path_;
  bool abandoned_ = false;
};

/// Keeps other deploys out of a directory that exists. It says so if it has to wait.
Descriptor lock_for_deploy(const std::string& path);

/// For files that nobody sees before a later rename. The umask applies.
Descriptor create_file(const std::string& path, mode_t mode = 0666);
void write_new_file(const std::string& path, std::string_view bytes);

}  // namespace bunraku
