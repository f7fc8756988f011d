#pragma once

#include <string>
#include <vector>

#include "deploy/change.h"
#include "deploy/git_mirror.h"
#include "deploy/record.h"

namespace bunraku {

/// Plans to bring an environment's own files to a commit of its control repository. Only the files that differ are
/// replaced, so that modules, and whatever else has been put there, stay in place.
class ControlFiles {
 public:
  /// `pin` gives the repository and the commit. The references must outlive it.
  ControlFiles(Change& change, const GitMirror& mirror, LockedModule pin, bool force);

  /// A directory with the files of the new commit, until the Change is committed.
  const std::string& checkout() const { return checkout_; }
  /// Whether the new commit has this absolute path.
  bool tracks(const std::string& path) const;

  /// Throws Error "local-edits" rather than destroy a local edit. An edit that is not in the way gets a warning.
  void plan();
  /// Warns of, or with `force` plans to remove, what is neither tracked nor `kept`.
  void purge(FunctionRef<bool(const std::string&)> kept);
  /// Whether `force` has taken over a directory that no deploy made.
  bool took_over() const { return took_over_; }
  /// Updates git's view of the branches, after the Change is committed.
  void finish() const;

 private:
  std::string live(const std::string& path) const { return join_path(change_.root(), path); }
  void stage_commit();
  Listing deployed_files();
  void refuse_edits(const std::vector<std::string>& paths) const;
  void plan_removals();
  void plan_additions();
  void plan_git_files();

  Change& change_;
  const GitMirror& mirror_;
  bool force_;
  Record new_;
  Listing old_;
  StringMap<const ListedFile*> old_by_path_;
  StringSet new_paths_;
  std::string checkout_;
  bool took_over_ = false;
};

/// Where an environment's record is, for one with this state directory.
constexpr std::string_view kControlRecordName = "control";

/// Whether this path, from an environment's top, is one that deploys write for themselves.
bool is_deploy_file(std::string_view path);

}  // namespace bunraku
