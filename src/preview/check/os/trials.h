#pragma once

#include <optional>
#include <string>
#include <vector>

#include "preview/check/check.h"
#include "preview/check/os/onceover.h"
#include "preview/check/site.h"
#include "preview/fleet.h"

namespace bunraku::preview {

/// What `check --os` compiles in place of the fleet. A trial is one class on one system, and counts as a node with the
/// name "SYSTEM/CLASS".
class Trials {
 public:
  /// Throws Error for onceover.yaml, and for the metadata.json of a module.
  Trials(const Repository& repository, TrialRequest request);

  /// Call it before the CodeTree is made. It installs a module's dependencies. Throws Error.
  void configure(Settings& settings, Options& options) const;
  MainManifest main_manifest(const CodeTree& tree) const;
  /// Gives `fleet` the trials, and `findings` their names. Throws Error if there are none.
  void plan(Loader& names, const Site& site, Fleet& fleet, Findings& findings);
  /// Call it after the last finding. A module's class that lacks a parameter on every system is not at fault: its user
  /// has to give one.
  void excuse_required_parameters(Findings& findings) const;

 private:
  std::vector<System> choose_systems(const Environment& environment, const Site& site, Findings& findings) const;
  std::vector<std::string> choose_classes(Loader& names, const Site& site) const;
  void plan_onceover(const Onceover& onceover, Loader& names, Fleet& fleet, Findings& findings) const;

  std::string root_;
  TrialRequest request_;
  std::optional<Onceover> onceover_;
  Value metadata_;
  std::string module_;  ///< Its name, if the repository is one.
  size_t system_count_ = 0;
};

}  // namespace bunraku::preview
