#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace bunraku {

/// One state of a directory that deploys may change.
struct TreeVersion {
  std::string root;
  std::string stamp;  ///< As `deploy_stamp` gave it.

  /// Whether no deploy has changed `root` since. Takes no lock and never waits.
  bool current() const;
  /// The directory in which a later deploy kept this version, if one did.
  std::optional<std::string> find_kept() const;
};

/// One state of all of an environment's code.
struct CodeVersion {
  std::string directory;  ///< The environment's own, if it has one.
  std::vector<TreeVersion> trees;

  /// Equal for equal versions, and never empty. It holds NULs.
  std::string text() const;
  static CodeVersion parse(std::string_view text);
  bool current() const;
};

/// While this exists, a deploy keeps the version that it replaces (kept_trees.h). It is a read lock, so it needs no
/// write access, holds up no deploy, and ends with its process.
class VersionLease {
 public:
  /// Never waits.
  explicit VersionLease(const TreeVersion& version);

  /// Whether a deploy has replaced the version without keeping it, or may be about to.
  bool came_too_late() const { return too_late_; }

 private:
  Descriptor lock_;
  bool too_late_ = false;
};

std::vector<VersionLease> lease_version(const CodeVersion& version);

/// A string that changes whenever a deploy changes anything in `root`; empty if none ever did. It can be a file's name.
std::string deploy_stamp(const std::string& root);
/// The same from the path of the root's gate, at the cost of one `stat`.
std::string gate_stamp(const std::string& gate);
/// The stamp for an account that may not look at the deploys' records, and so cannot notice a deploy.
constexpr std::string_view kHiddenStamp = "hidden";

}  // namespace bunraku
