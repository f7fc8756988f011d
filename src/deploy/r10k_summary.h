#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "deploy/branches.h"
#include "deploy/module_deploy.h"

namespace bunraku {

/// The file in which r10k says what it deployed. config_version scripts and monitors read it.
constexpr std::string_view kR10kSummaryName = ".r10k-deploy.json";
/// What r10k gives as the version of a local module.
constexpr std::string_view kR10kLocalVersion = "0.0.0 (local)";

/// The list of modules in the summary that `root` has now; empty if it has none that can be read.
Array summarized_modules(const std::string& root);
/// Whether that list has a module of this name that was fetched.
bool was_fetched_by_r10k(const Array& summarized, std::string_view name);

/// The list for a deploy of modules.
Array summarize_modules(const Sources& sources, const BranchEnvironment& environment, const ModuleDeploy& deploy);
std::string r10k_summary_text(const BranchEnvironment& environment, Array modules, time_t started);

}  // namespace bunraku
