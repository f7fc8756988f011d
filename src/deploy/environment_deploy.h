#pragma once

#include <string>
#include <vector>

#include "deploy/branches.h"
#include "deploy/module_deploy.h"

namespace bunraku {

struct EnvironmentDeployOptions {
  /// Deploys the modules of an environment that exists, too. A new one, and one with a lock, always gets them.
  bool modules = false;
  bool force = false;
  std::string default_branch_override;
};

// The whole of `r10k deploy`, with the postrun command. Each environment changes wholly or not at all. One's failure is
// logged and does not hold up the others, and the result is then false.

/// Deploys the environments with these directory names, or all, and purges those whose branches have gone.
bool deploy_r10k_environments(const Sources& sources, const R10kConfig& config, const EnvironmentDeployOptions& options,
                              const std::vector<std::string>& names);
/// Deploys the named modules, or all, in one environment or in every one.
bool deploy_r10k_modules(const Sources& sources, const R10kConfig& config, const EnvironmentDeployOptions& options,
                         std::vector<std::string> names, const std::optional<std::string>& environment);

void log_changed_modules(const std::vector<ModuleOutcome>& modules);

/// The Puppetfile of an environment whose files are in `checkout`; an empty one if it has none.
Puppetfile environment_puppetfile(const BranchEnvironment& environment, const std::string& checkout);

}  // namespace bunraku
