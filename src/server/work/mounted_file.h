#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/files/checksum.h"
#include "support/files.h"

namespace bunraku::server {

/// A file, folder or link that is held open, and known to lie where it should. Nobody can swap it after the check.
class MountedFile {
 public:
  /// Nothing if `path` is absent or, with every link resolved, is neither `boundary` nor below it. That has no links.
  static std::optional<MountedFile> open(const std::string& path, bool follow_last, const std::string& boundary);

  /// The same for a name in this folder.
  std::optional<MountedFile> child(const std::string& name, bool follow, const std::string& boundary) const;

  /// With every link resolved.
  const std::string& real_path() const { return real_path_; }
  const engine::FileStatus& status() const { return status_; }

  /// Of a regular file.
  Descriptor reader() const;
  /// Of a regular file, or for a time of anything. Digests are remembered until the file changes.
  engine::Checksum checksum(const engine::ChecksumKind& kind) const;
  /// Of a folder, sorted.
  std::vector<std::string> names() const;
  /// Of a link.
  std::string link_target() const;

 private:
  Descriptor handle_;
  std::string real_path_;
  engine::FileStatus status_{};
};

/// Where an open file is now.
std::string path_of_descriptor(const Descriptor& file);

}  // namespace bunraku::server
