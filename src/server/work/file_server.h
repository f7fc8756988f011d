#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/checksum.h"
#include "environment/environment.h"
#include "environment/served_paths.h"
#include "pipeline/local_files.h"
#include "server/message.h"
#include "value/value.h"

namespace bunraku::server {

class MountedFile;
struct Boundary;

/// The attributes of a `file` resource that decide its metadata.
struct FileOptions {
  /// From a request's fields, which have the attributes' names. Throws an `http_error` for a bad value.
  FileOptions(const Fields& fields, std::string_view default_checksum);

  bool follow_links = false;
  bool with_permissions = false;
  const engine::ChecksumKind* checksum = nullptr;
  int64_t depth = 0;  ///< How many levels of a directory are listed.
  int64_t most_files = 0;
  std::vector<std::string> ignore;
};

/// The mounts of one environment, as one node sees them. A `key` is `MOUNT/PATH`. Each call gives nothing for what is
/// absent. It throws Error for an unknown mount, and for anything that is there and cannot be served.
class FileServer {
 public:
  /// `environment` must outlive it. `on_progress` is called every so often while checksums are computed.
  FileServer(const Environment& environment, std::string node, std::function<void()> on_progress);

  std::optional<Hash> metadata(std::string_view key, const FileOptions& options);
  /// The metadata of `key` itself, as ".", and of what is below it; parents come before what they hold.
  std::optional<std::vector<Hash>> metadata_list(std::string_view key, const FileOptions& options);
  /// Of a regular file.
  std::optional<Reply> content(std::string_view key);
  /// Whether any answer so far may have come through a link out of its mount.
  bool left_a_mount() const { return served_.was_asked(); }

 private:
  /// A path that `key` may mean.
  struct Candidate {
    std::string path;
    std::string mount_directory;
    std::string module_directory;  ///< If the mount's directory is a module's, it must lie in this.
  };

  /// Gets the file, the path that was asked for and the mount's boundary, and says whether to go on.
  using Visitor = FunctionRef<bool(const MountedFile&, const std::string&, const Boundary&)>;

  void each_match(std::string_view key, bool follow_links, Visitor visit);
  std::vector<Candidate> candidates(std::string_view key);
  std::optional<Boundary> boundary_of(const Candidate& candidate);
  void refuse_bad_link_above(const Candidate& candidate);

  const Environment& environment_;
  LocalFiles local_;
  ServedPaths served_;
  std::function<void()> on_progress_;
};

/// The contents of a regular file that is open for reading: in the reply if they are small, or else by name.
Reply file_reply(const Descriptor& file);

}  // namespace bunraku::server
