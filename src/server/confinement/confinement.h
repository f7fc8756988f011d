#pragma once

#include <optional>

#include "server/configuration.h"
#include "server/confinement/landlock.h"
#include "server/confinement/mount_view.h"
#include "support/function_ref.h"

namespace bunraku::server {

/// Makes this process fit to run module code: not root, unable to gain rights, and unable to read the keys.
///
/// The workers' account may own the keys, as `puppet` does after puppetserver, so file modes are not enough. Root
/// covers the keys in a mount namespace. Whoever cannot have one uses Landlock, which is stricter about the directories
/// above them.
class Confinement {
 public:
  /// It cannot be undone. `open_store` is called first if the store's files could not be made afterwards. Throws Error
  /// if a key would stay readable.
  Confinement(const Configuration& configuration, FunctionRef<void()> open_store);

  /// Whether something that changed before `moment`, by `monotonic_seconds`, can be seen only by a new process.
  bool outdated(double moment);

 private:
  double began_;
  std::optional<MountView> mounts_;
  std::optional<LandlockRules> rules_;
};

/// Logs an error for each of the site's main paths that this confined process cannot use.
void report_unusable_paths(const Configuration& configuration);

}  // namespace bunraku::server
