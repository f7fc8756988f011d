#pragma once

#include <sys/types.h>

#include <ctime>
#include <optional>
#include <string>
#include <vector>

namespace bunraku {

struct ProcessStatus {
  std::string name;
  std::string command;  ///< Its arguments, with spaces between them.
  pid_t parent = 0;
  /// By the clock as it stands now.
  time_t started = 0;

  /// Nothing if the process has ended, whether or not it has been waited for.
  static std::optional<ProcessStatus> of(pid_t process);
};

/// What a process, by default this one, was started with, from the program's name on. Throws Error if it has gone.
std::vector<std::string> process_arguments(std::string_view id = "self");

/// Whether `process` started this one, directly or through others.
bool is_ancestor(pid_t process);

}  // namespace bunraku
