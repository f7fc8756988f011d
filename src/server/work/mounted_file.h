#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/files/checksum.h"
#include "environment/served_paths.h"
#include "support/files.h"

namespace bunraku::server {

/// Where the links in one mount may lead.
struct Boundary {
  std::string directory;  ///< It has no links. Everything in it may be served.
  ServedPaths* beyond = nullptr;

  bool allows(const std::string& real_path) const;
};

/// A file, directory or link that is held open, and known to lie where it should. Nobody can swap it after the check.
class MountedFile {
 public:
  /// Nothing if `path` is absent. Throws Error if it is a link that leads nowhere, or if with every link resolved it is
  /// beyond the boundary: an agent would take an absence for an order to purge, or to try the next source.
  static std::optional<MountedFile> open(const std::string& path, bool follow_last, const Boundary& boundary);

  /// The same for a name in this directory.
  std::optional<MountedFile> child(const std::string& name, bool follow, const Boundary& boundary) const;

  /// With every link resolved.
  const std::string& real_path() const { return real_path_; }
  const engine::FileStatus& status() const { return status_; }

  /// Of a regular file.
  Descriptor reader() const;
  /// Of a regular file, or for a time of anything. Digests are remembered until the file changes. A large file
  /// takes long, so `on_progress` is called every so often while it is read.
  engine::Checksum checksum(const engine::ChecksumKind& kind, const std::function<void()>& on_progress) const;
  /// Of a directory, sorted.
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
