#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <string>

#include "environment/tree_change.h"
#include "support/files.h"

/// What tree_pin and tree_change share: a file in the state directory, of which only the locks and the size count.
///
/// Readers lock both of its first two bytes, and at once let go of the entrance. A deploy takes the entrance first, so
/// that a stream of readers cannot starve it. The size grows by one before a change and again after it, so it is odd
/// while a change is unfinished. Only who may write the file can keep readers out.
///
/// Each later byte stands for one version of the tree, and a read lock on it is a VersionLease.
namespace bunraku::deploy_gate {

constexpr off_t kEntrance = 0;
constexpr off_t kInside = 1;

inline std::string path_in(const std::string& state_directory) { return join_path(state_directory, "gate"); }

inline bool lock(const Descriptor& gate, int command, short type, off_t start, off_t length = 1) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  while (fcntl(gate.get(), command, &range) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

/// Whether another's lock is in the way of one of this type.
inline bool is_locked(const Descriptor& gate, short type, off_t start) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = 1};
  return fcntl(gate.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

inline Descriptor open_to_read(const std::string& state_directory) {
  return Descriptor(open(path_in(state_directory).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

/// A stamp starts with the gate's size.
inline off_t lease_byte(const std::string& stamp) { return kInside + 1 + std::strtol(stamp.c_str(), nullptr, 10); }

/// Before the first deploy there is no gate, and the root's own directory takes the leases.
inline Descriptor open_lease_file(const std::string& root, const std::string& stamp) {
  if (lease_byte(stamp) > lease_byte("")) return open_to_read(deploy_state_directory(root));
  return open_directory(root);
}

inline off_t count(const Descriptor& gate) {
  struct stat status{};
  return fstat(gate.get(), &status) == 0 ? status.st_size : 0;
}

inline bool unfinished(const Descriptor& gate) { return count(gate) % 2 != 0; }

}  // namespace bunraku::deploy_gate
