#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "server/confinement/protected_paths.h"
#include "support/file_stamp.h"

// Landlock, with which any process can restrict itself and all that it starts. Both uses here also keep the process
// from tracing any other, and from reaching another's files or memory through /proc.
namespace bunraku::server {

bool kernel_has_landlock();

/// Does only that, and restricts no file.
void isolate_from_other_processes();

/// Landlock can only grant, and a grant covers a whole tree. So each directory above a protected path is split: its
/// entries are granted one by one, as they are now. Its files are read-only, and nothing can be made in it.
class LandlockRules {
 public:
  explicit LandlockRules(ProtectedPaths paths);

  /// Whether the store's directory is split, so that SQLite's files must be made before `enforce`.
  bool splits_store_directory() const;
  /// Throws Error.
  void enforce();
  /// Whether a split directory has a new or replaced entry, which this process cannot read though it should.
  bool outdated();

 private:
  using Entries = std::set<std::pair<std::string, ino_t>>;

  Entries entries_to_grant(const std::string& directory);
  uint64_t rights_for(const std::string& path, mode_t mode) const;

  ProtectedPaths paths_;
  /// With the stamp of each when it was last listed.
  std::map<std::string, std::optional<FileStamp>> split_;
  Entries granted_;
};

}  // namespace bunraku::server
