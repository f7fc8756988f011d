#pragma once

#include <string>
#include <vector>

#include "deploy/branches.h"
#include "deploy/module_deploy.h"

namespace bunraku {

class ControlFiles;

struct EnvironmentDeployOptions {
  /// Deploys the modules of an environment that exists, too. A new one, and one with a lock, always gets them.
  bool modules = false;
  bool force = false;
  std::string default_branch_override;
};

struct EnvironmentOutcome {
  bool changed = false;
  std::vector<ModuleOutcome> modules;
};

/// What `r10k deploy` does to one environment, wholly or not at all. Each method throws Error.
class EnvironmentDeployer {
 public:
  /// The references must outlive it. While it lasts, other deploys into the same directories wait: list the branches
  /// after making it, or an older list could undo a newer deploy.
  EnvironmentDeployer(const Sources& sources, const R10kConfig& config, EnvironmentDeployOptions options);

  /// Brings it to its branch's commit.
  EnvironmentOutcome deploy(const BranchEnvironment& environment) const;
  /// Deploys the named modules, or all, of the Puppetfile that is there.
  EnvironmentOutcome deploy_modules(const BranchEnvironment& environment, const std::vector<std::string>& names) const;
  /// Removes the environments whose branches have gone, and returns their paths. Without `force`, one that has been
  /// edited or that no deploy made is kept, with a warning.
  std::vector<std::string> purge(const std::vector<BranchEnvironment>& environments) const;

 private:
  EnvironmentOutcome update(const BranchEnvironment& environment, const std::string& root) const;
  void plan(Change& change, ControlFiles& control, ModuleDeploy& modules, bool with_modules) const;
  ModuleDeployOptions module_options(const BranchEnvironment& environment, const std::string& root,
                                     const std::string& checkout) const;
  bool may_stay(const ModuleDeploy& modules, const std::string& root, const std::string& path) const;
  void remove(const BranchEnvironment& environment) const;

  const Sources& sources_;
  const R10kConfig& config_;
  EnvironmentDeployOptions options_;
  std::vector<Descriptor> locks_;
};

/// The Puppetfile of an environment whose files are in `checkout`; an empty one if it has none.
Puppetfile environment_puppetfile(const BranchEnvironment& environment, const std::string& checkout);

}  // namespace bunraku
