#include "deploy/r10k_run.h"

#include "deploy/release.h"
#include "support/log.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

struct DeployTally {
  std::vector<std::string> directories;  ///< The environments to tell the postrun command of.
  StringSet modules;
  bool succeeded = true;

  void fail(const Error& error) {
    log::error(error.render());
    succeeded = false;
  }

  /// Returns whether `deploy` changed the environment.
  bool attempt(const BranchEnvironment& environment, FunctionRef<EnvironmentOutcome()> deploy) {
    try {
      log::info(fmt::format("deploying {}", environment.path()));
      const EnvironmentOutcome outcome = deploy();
      log_changed_modules(outcome.modules);
      for (const ModuleOutcome& module : outcome.modules) modules.insert(module.pin.name);
      return outcome.changed;
    } catch (Error& error) {
      fail(error.prefix(fmt::format("environment '{}'", environment.directory)));
      return false;
    }
  }
};

std::vector<BranchEnvironment> choose_environments(std::vector<BranchEnvironment> all,
                                                   const std::vector<std::string>& names, DeployTally& tally) {
  const std::vector<std::string> known = strings_of(all, &BranchEnvironment::directory);
  for (const std::string& name : names) {
    if (contains(known, name)) continue;
    tally.fail(Error(errors::kEnvironmentNotFound, "no source has a branch for the environment '{}'", name)
                   .suggest(name, known));
  }
  std::erase_if(all, [&](const BranchEnvironment& one) { return !names.empty() && !contains(names, one.directory); });
  return all;
}

void run_postrun(std::vector<std::string> command, const std::vector<std::string>& directories) {
  if (command.empty()) return;
  for (std::string& word : command) word = replace_all(word, "$modifiedenvs", join(directories, " "));
  const ProcessResult result = run_process(command, {.output = Stream::Excerpt, .errors = Stream::Combine});
  if (result.succeeded()) return;
  log::warning(
      fmt::format("the postrun command {} exited with status {}: {}", command[0], result.status, trim(result.output)));
}

}  // namespace

bool deploy_r10k_environments(const Sources& sources, const R10kConfig& config, const EnvironmentDeployOptions& options,
                              const std::vector<std::string>& names) {
  DeployTally tally;
  // The deployer's locks are released before the postrun command, which may itself deploy.
  {
    const EnvironmentDeployer deployer(sources, config, options);
    const std::vector<BranchEnvironment> all = list_environments(sources, config, true);
    for (const BranchEnvironment& environment : choose_environments(all, names, tally)) {
      tally.attempt(environment, [&] { return deployer.deploy(environment); });
      tally.directories.push_back(environment.directory);
    }
    if (config.purges("deployment")) {
      for (const std::string& path : deployer.purge(all)) log::info("removed " + path);
    }
  }
  run_postrun(config.postrun, tally.directories);
  return tally.succeeded;
}

bool deploy_r10k_modules(const Sources& sources, const R10kConfig& config, const EnvironmentDeployOptions& options,
                         std::vector<std::string> names, const std::optional<std::string>& environment) {
  for (std::string& name : names) name = short_module_name(name);
  std::vector<std::string> only;
  if (environment) only.push_back(corrected_environment_name(*environment));
  DeployTally tally;
  {
    const EnvironmentDeployer deployer(sources, config, options);
    for (const BranchEnvironment& one : choose_environments(list_environments(sources, config, false), only, tally)) {
      if (tally.attempt(one, [&] { return deployer.deploy_modules(one, names); }))
        tally.directories.push_back(one.directory);
    }
  }
  for (const std::string& name : names) {
    if (tally.succeeded && !tally.modules.contains(name))
      log::warning(fmt::format("no deployed Puppetfile fetches a module '{}'", name));
  }
  if (!tally.directories.empty()) run_postrun(config.postrun, tally.directories);
  return tally.succeeded;
}

void log_changed_modules(const std::vector<ModuleOutcome>& modules) {
  for (const ModuleOutcome& module : modules) {
    if (module.changed()) log::info(module.describe());
  }
}

}  // namespace bunraku
