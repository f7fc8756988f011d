#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/change.h"
#include "deploy/pinning.h"
#include "deploy/record.h"

namespace bunraku {

/// Fetches a module and makes it the new directory `directory`. The result has its checksums.
Record stage_module(const Sources& sources, const PinnedModule& module, const std::string& root,
                    const std::string& directory);

/// The kinds of ModuleDirectories: a Puppetfile's, then the module tool's and specs' fixtures, which a deploy must not
/// take for its own and remove.
constexpr std::string_view kDeployedRecords = "deployed";
constexpr std::string_view kInstalledRecords = "installed";
constexpr std::string_view kFixtureRecords = "fixtures";

/// The modules that one kind of command has put under a Change's root, and the plans to replace and remove them.
class ModuleDirectories {
 public:
  /// `kind` names the directory of the records. With `force`, nothing is refused. The references must outlive it.
  ModuleDirectories(const Sources& sources, Change& change, std::string_view kind, bool force);

  /// Of the module at `target`, if we put it there.
  std::optional<Record> record_of(const std::string& target) const;
  /// Every path that has a record.
  std::vector<std::string> recorded() const;
  /// The files in which a module differs from the Forge's release of its version; nothing if that cannot be had.
  std::optional<std::vector<std::string>> edits_since_release(const std::string& target);

  /// Fetches these side by side, fills in their checksums, and plans to put them in place. Throws Error "local-edits"
  /// if that would destroy anything which cannot be fetched again.
  void install(const std::vector<PinnedModule*>& modules);
  /// Plans to put in place a module that is already staged.
  void adopt(const std::string& staged, const PinnedModule& module);
  /// Plans to remove a module and its record. It throws likewise.
  void remove(const std::string& target);

 private:
  std::string record_path(const std::string& target) const;
  std::optional<std::vector<std::string>> unsaved_work(const std::string& target, const Listing* replacement);
  void protect(const std::string& target, const Listing* replacement);

  const Sources& sources_;
  Change& change_;
  std::string records_;
  bool force_;
};

}  // namespace bunraku
