#pragma once

#include <string>

#include "cli/command.h"
#include "deploy/module_deploy.h"

namespace bunraku::cli {

// What `deploy`, `r10k` and `module` share.

/// Applies --cachedir, if it is given.
void apply_cache_flag(const Invocation& invocation, Sources& sources);
/// "installed stdlib (puppetlabs-stdlib 9.4.1)".
std::string describe_module_outcome(const ModuleOutcome& outcome);

}  // namespace bunraku::cli
