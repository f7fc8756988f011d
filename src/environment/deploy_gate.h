#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <string>

#include "support/files.h"

/// What tree_pin and tree_change share: a file in the state folder, of which only the locks and the size count.
///
/// Readers lock both of its first two bytes, and at once let go of the entrance. A deploy takes the entrance first, so
/// that a stream of readers cannot starve it. The size grows by one before a change and again after it, so it is odd
/// while a change is unfinished. Only who may write the file can keep readers out.
namespace bunraku::deploy_gate {

constexpr off_t kEntrance = 0;
constexpr off_t kInside = 1;

inline std::string path_in(const std::string& state_folder) { return join_path(state_folder, "gate"); }

inline bool lock(const Descriptor& gate, int command, short type, off_t start, off_t length = 1) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  while (fcntl(gate.get(), command, &range) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

inline off_t count(const Descriptor& gate) {
  struct stat status{};
  return fstat(gate.get(), &status) == 0 ? status.st_size : 0;
}

inline bool unfinished(const Descriptor& gate) { return count(gate) % 2 != 0; }

}  // namespace bunraku::deploy_gate
