#pragma once

#include <sys/types.h>

#include <ctime>
#include <optional>
#include <string>

namespace bunraku {

struct ProcessStatus {
  std::string name;
  /// Its arguments, each ended by a NUL.
  std::string command;
  pid_t parent = 0;
  /// By the clock as it stands now.
  time_t started = 0;

  /// Nothing if the process has ended, whether or not it has been waited for.
  static std::optional<ProcessStatus> of(pid_t process);
};

/// Whether `process` started this one, directly or through others.
bool is_ancestor(pid_t process);

}  // namespace bunraku
