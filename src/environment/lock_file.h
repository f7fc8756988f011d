#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace bunraku {

class Value;

constexpr std::string_view kLockFileName = "modules.lock";

/// One entry of modules.lock: what the Puppetfile asked for, and what that came to. Either `forge` or `git` is set.
struct LockedModule {
  std::string name;       ///< Its directory's name.
  std::string directory;  ///< The directory that holds it, relative to the lock unless it is outside.
  /// Placed by `install_path`, so that it may be data and no module at all.
  bool placed = false;
  /// The version, range or ref in the Puppetfile. When that changes, the entry no longer counts for a deploy.
  std::string requested;
  /// Not in the Puppetfile: `--resolve` added it.
  bool dependency = false;

  std::string forge;  ///< "author-name".
  std::string version;
  std::string sha256;  ///< Of the release's archive.

  std::string git;  ///< The URL, without a password.
  std::string commit;

  std::string content;  ///< `content_checksum` of a git module, for copies without `.git`.
  Location location;

  /// "puppetlabs-stdlib 9.4.1" or "commit 1f0c2a9e41b7".
  std::string describe() const;
  /// Its own directory, for a lock in `root`.
  std::string path_from(const std::string& root) const;
};

/// The entries of a lock file, sorted by name; nothing if it is absent. Throws Error for one that is malformed or was
/// written by a newer release.
std::optional<std::vector<LockedModule>> read_lock_file(const std::string& path);
std::string lock_file_text(std::vector<LockedModule> modules);
/// One entry, likewise.
LockedModule read_locked_module(std::string_view name, const Value& entry, Location location);
Value locked_module_data(const LockedModule& module);

/// A whole SHA-1 or SHA-256 name, in lower case.
bool is_commit_id(std::string_view text);
/// "author-name".
bool is_forge_name(std::string_view text);

/// SHA-256 over a module's paths and contents. It leaves out `.git` and `spec`, which copies often lack.
std::string content_checksum(const std::string& directory);
/// The commit that a git checkout is at, read without running git; empty if it cannot be told.
std::string checked_out_commit(const std::string& directory);
/// Whether the copy in `directory` is at the locked version: by its metadata for a Forge module, by its commit for a
/// git checkout, and otherwise by its content.
bool is_locked_copy(const LockedModule& locked, const std::string& directory);

}  // namespace bunraku
