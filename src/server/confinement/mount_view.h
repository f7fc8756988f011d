#pragma once

#include <string>
#include <utility>
#include <vector>

#include "server/confinement/account.h"
#include "server/confinement/protected_paths.h"
#include "support/file_stamp.h"
#include "support/files.h"

// A mount namespace in which the protected paths are covered or read-only. All else is as the machine has it.
namespace bunraku::server {

/// Gives this process mounts of its own, which follow the machine's and never change them. False if the system does
/// not allow it, as for an ordinary user and in most containers.
bool enter_mount_namespace();

class MountView {
 public:
  /// For a process of root's in its own namespace, which is about to become `account`. Throws Error.
  MountView(const ProtectedPaths& paths, const Account& account);

  /// Whether a file or directory that is mounted through a cover has been replaced. The mount still shows the old one.
  bool outdated() const;

 private:
  void open_closed_directories(const ProtectedPaths& paths, const Account& account);

  std::vector<std::string> published_;
  /// The account cannot look inside these, even through the descriptor.
  std::vector<std::pair<Descriptor, FileStamp>> closed_directories_;
};

}  // namespace bunraku::server
