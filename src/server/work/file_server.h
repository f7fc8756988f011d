#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/local_files.h"
#include "engine/files/checksum.h"
#include "environment/environment.h"
#include "server/message.h"
#include "value/value.h"

namespace bunraku::server {

class MountedFile;

/// The attributes of a `file` resource that decide its metadata.
struct FileOptions {
  /// From a request's fields, which have the attributes' names. Throws a refusal for a bad value.
  FileOptions(const Fields& fields, std::string_view default_checksum);

  bool follow_links = false;
  bool with_permissions = false;
  const engine::ChecksumKind* checksum = nullptr;
  int64_t depth = 0;  ///< How many levels of a folder are listed.
  int64_t most_files = 0;
  std::vector<std::string> ignore;
};

/// The mounts of one environment, as one node sees them. A `key` is `MOUNT/PATH`. Whatever a link leads to outside the
/// mount's folder counts as absent. Each call gives nothing for what is absent, and throws Error for an unknown mount.
class FileServer {
 public:
  /// `environment` must outlive it.
  FileServer(const Environment& environment, std::string node);

  std::optional<Hash> metadata(std::string_view key, const FileOptions& options);
  /// That of `key` itself, as ".", and of what is below it; parents come before what they hold.
  std::optional<std::vector<Hash>> metadata_list(std::string_view key, const FileOptions& options);
  /// Of a regular file.
  std::optional<Reply> content(std::string_view key);

 private:
  /// A path that `key` may mean.
  struct Candidate {
    std::string path;
    std::string mount_folder;
    std::string module_folder;  ///< If the mount's folder is a module's, it must lie in this.
  };

  /// Gets the file, the path that was asked for and the mount's real folder, and says whether to go on.
  using Visitor = FunctionRef<bool(const MountedFile&, const std::string&, const std::string&)>;

  void each_match(std::string_view key, bool follow_links, Visitor visit);
  std::vector<Candidate> candidates(std::string_view key);
  std::vector<const Module*> synced_modules();

  const Environment& environment_;
  LocalFiles local_;
  std::vector<Module> vendored_;
};

/// The contents of a regular file that is open for reading: in the reply if they are small, or else by name.
Reply file_reply(const Descriptor& file);

}  // namespace bunraku::server
