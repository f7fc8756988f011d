#pragma once

#include "deploy/environment_deploy.h"

// The whole of `r10k deploy`, with the postrun command. One environment's failure is logged and does not hold up the
// others, and the result is then false.
namespace bunraku {

/// Deploys the environments with these directory names, or all, and purges those whose branches have gone.
bool deploy_r10k_environments(const Sources& sources, const R10kConfig& config, const EnvironmentDeployOptions& options,
                              const std::vector<std::string>& names);
/// Deploys the named modules, or all, in one environment or in every one.
bool deploy_r10k_modules(const Sources& sources, const R10kConfig& config, const EnvironmentDeployOptions& options,
                         std::vector<std::string> names, const std::optional<std::string>& environment);

void log_changed_modules(const std::vector<ModuleOutcome>& modules);

}  // namespace bunraku
