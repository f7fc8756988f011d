#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "environment/environment.h"
#include "environment/lock_file.h"

namespace bunraku {

/// The lock files that bind one environment, and which copy of a module each allows.
class ModuleLocks {
 public:
  struct Root {
    std::string directory;
    /// The lock was made for another module path, so it binds only what it deploys onto this one.
    bool only_on_path = false;
  };

  /// Reads modules.lock in each of `roots`; an earlier one's entry hides a later one's. `module_path` must outlive it.
  ModuleLocks(const std::vector<Root>& roots, const std::vector<std::string>& module_path,
              std::vector<std::string> vendor_directories);

  const std::vector<LockedModule>& entries() const { return entries_; }
  /// Null if the module is not locked.
  const LockedModule* find(std::string_view name) const;
  /// The first copy on the path that is at the locked version and is not vendored. Throws Error "module-not-deployed"
  /// if there is none.
  Module locked_copy(const LockedModule& locked) const;

 private:
  const std::vector<std::string>& module_path_;
  std::vector<std::string> vendor_directories_;
  std::vector<LockedModule> entries_;  ///< With absolute directories.
};

}  // namespace bunraku
