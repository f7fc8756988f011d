#include "deploy/environment_deploy.h"

#include <algorithm>
#include <ctime>
#include <map>

#include "deploy/control_files.h"
#include "deploy/git.h"
#include "deploy/git_mirror.h"
#include "deploy/git_url.h"
#include "deploy/r10k_summary.h"
#include "deploy/release.h"
#include "environment/kept_trees.h"
#include "support/directories.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/log.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kBasedirScratch = ".bunraku-staging";

void refuse_tracked_modules(const Puppetfile& puppetfile, const ControlFiles& control, const std::string& root) {
  for (const DeclaredModule& module : puppetfile.modules) {
    const std::string path = join_path(module.directory, module.name);
    if (module.source == DeclaredModule::Source::Local || !control.tracks(absolute_path(path, root))) continue;
    throw Error("module-tracked", "the control repository has {} too; remove it there, or declare it local", path)
        .at(module.location);
  }
}

/// Whether a file would be left at or below `path` after what has been planned.
bool leaves_any_file(const Change& change, const std::string& path) {
  if (!change.holds(path) || !is_directory(path)) return change.holds(path);
  bool left = false;
  walk_tree(path, [&](const std::string& entry, const struct stat& status) {
    const bool held = change.holds(join_path(path, entry));
    left = left || (held && !S_ISDIR(status.st_mode));
    return held && !left;
  });
  return left;
}

/// Throws Error unless everything in an environment came from a deploy, be it ours or r10k's.
void require_nothing_unsaved(const Sources& sources, const BranchEnvironment& environment, Change& change) {
  const std::string& root = change.root();
  const std::optional<Record> control = read_record(change.state_path(kControlRecordName));
  if (!control && !path_exists(join_path(root, kR10kSummaryName))) throw Error("local-edits", "no deploy made it");
  // These removals are planned only to learn whether they would be allowed.
  ModuleDirectories directories(sources, change, kDeployedRecords, false);
  for (const std::string& module : directories.recorded()) directories.remove(module);
  for (const DeclaredModule& module : environment_puppetfile(environment, root).modules) {
    if (module.source != DeclaredModule::Source::Local) directories.remove(module.path_from(root));
  }
  std::vector<std::string> edits = control ? changed_files(root, control->files) : unsaved_git_work(root);
  std::erase_if(edits, [&](const std::string& path) {
    return is_deploy_file(path) || path == kLockFileName || !leaves_any_file(change, absolute_path(path, root));
  });
  const std::string commit = control && is_plain_checkout(root, control->pin.commit) ? "" : unpushed_commit(root);
  if (!commit.empty()) edits.push_back(commit);
  if (!edits.empty()) throw Error("local-edits", "it has local changes: {}", some_names(edits));
}

/// Clears away the environments that were removed under runs which have ended since.
void discard_removed_environments(const std::string& basedir) {
  const std::string home(parent_path(removed_tree_path(join_path(basedir, "any"))));
  const std::vector<std::string> names = list_directory(home);
  for (const std::string& name : names) {
    if (!discard_unleased_trees(join_path(home, name))) remove_tree(join_path(home, name));
  }
  if (!names.empty() && list_directory(home).empty()) remove_tree(home);
}

struct EnvironmentOutcome {
  bool changed = false;
  std::vector<ModuleOutcome> modules;
};

/// While it lasts, other deploys into the same directories wait. List the branches after making it, or an older list
/// could undo a newer deploy.
class EnvironmentDeployer {
 public:
  EnvironmentDeployer(const Sources& sources, const R10kConfig& config, EnvironmentDeployOptions options)
      : sources_(sources), config_(config), options_(std::move(options)) {
    // Each directory once, whatever it is called, and in an order that every deploy agrees on.
    std::map<std::pair<dev_t, ino_t>, std::string> directories;
    for (const ControlRepository& repository : config.repositories) {
      make_directories(repository.basedir);
      struct stat status{};
      if (stat(repository.basedir.c_str(), &status) != 0) throw system_failure("examine", repository.basedir);
      directories.emplace(std::pair(status.st_dev, status.st_ino), repository.basedir);
    }
    for (const auto& [identity, directory] : directories) locks_.push_back(lock_for_deploy(directory));
    for (const auto& [identity, directory] : directories) discard_removed_environments(directory);
  }

  /// Brings an environment to its branch's commit.
  EnvironmentOutcome deploy(const BranchEnvironment& environment) const {
    const std::string path = environment.path();
    const std::string& basedir = environment.repository->basedir;
    if (entry_exists(path)) return update(environment, path);
    // A new environment appears whole. With a `.git` from the start, its records go where nobody sees them.
    const Scratch scratch(join_path(basedir, kBasedirScratch));
    const std::string root = join_path(scratch.path(), environment.directory);
    make_directories(root + "/.git");
    EnvironmentOutcome outcome = update(environment, root);
    move_entry(root, path);
    sync_directory(basedir);
    for (ModuleOutcome& module : outcome.modules) {
      if (module.path.starts_with(root)) module.path.replace(0, root.size(), path);
    }
    return outcome;
  }

  /// Deploys the named modules, or all, of the Puppetfile that is there.
  EnvironmentOutcome deploy_modules(const BranchEnvironment& environment, const std::vector<std::string>& names) const {
    const std::string root = environment.path();
    if (!is_directory(root)) return {};
    Change change(root);
    ModuleDeploy modules(sources_, change, environment_puppetfile(environment, root),
                         module_options(environment, root, root));
    modules.pin([&](const std::string& name) { return names.empty() || contains(names, name); });
    modules.install();
    modules.write_lock();
    const bool changed = !change.empty();
    change.commit();
    return {changed, modules.outcomes()};
  }

  /// Removes the environments whose branches have gone. Without `force`, one that has been edited or that no deploy
  /// made is kept, with a warning.
  void purge(const std::vector<BranchEnvironment>& environments) const {
    StringSet seen;
    for (const BranchEnvironment& environment : environments) seen.insert(environment.path());
    for (const ControlRepository& repository : config_.repositories) seen.insert(repository.basedir);
    for (const ControlRepository& repository : config_.repositories) {
      for (const std::string& name : list_directory(repository.basedir)) {
        const std::string path = join_path(repository.basedir, name);
        if (name.starts_with('.') || !seen.insert(path).second) continue;
        try {
          remove({.repository = &repository, .directory = name});
          log::info("removed " + path);
        } catch (const Error& error) {
          if (options_.force) throw;
          log::warning(fmt::format("keeping {}, which has no branch: {}; --force removes it", path, error.message()));
        }
      }
    }
  }

 private:
  ModuleDeployOptions module_options(const BranchEnvironment& environment, const std::string& root,
                                     const std::string& checkout) const {
    return {.pinning = {.root = root,
                        .checkout = checkout,
                        .control_branch = environment.branch,
                        .default_branch_override = options_.default_branch_override,
                        .exclude_spec = config_.exclude_spec},
            .force = options_.force};
  }

  /// A directory stays if the allow list names anything in it.
  bool may_stay(const ModuleDeploy& modules, const std::string& root, const std::string& path) const {
    const auto allowed = [&](const std::string& entry) {
      return std::ranges::any_of(config_.purge_allowlist, [&](const std::string& pattern) {
        return glob_matches(pattern, entry, {.pathname = true, .dot_match = true});
      });
    };
    const std::string whole = join_path(root, path);
    bool stays = modules.manages(whole) || allowed(path);
    if (stays || !is_directory(whole)) return stays;
    walk_tree(whole, [&](const std::string& entry, const struct stat& /*status*/) {
      stays = stays || allowed(join_path(path, entry));
      return !stays;
    });
    return stays;
  }

  void plan(Change& change, ControlFiles& control, ModuleDeploy& modules, bool with_modules) const {
    const std::string& root = change.root();
    const bool purging = with_modules && config_.purges("puppetfile");
    if (with_modules) {
      refuse_tracked_modules(modules.puppetfile(), control, root);
      modules.pin([](const std::string& /*name*/) { return true; });
    }
    if (purging) modules.remove_dropped();
    control.plan();
    if (purging) {
      const Array earlier = summarized_modules(root);
      modules.remove_others([&](const std::string& path) {
        if (control.tracks(path)) return ModuleDeploy::Owner::Repository;
        return was_fetched_by_r10k(earlier, base_name(path)) ? ModuleDeploy::Owner::Deploy
                                                             : ModuleDeploy::Owner::Unknown;
      });
    }
    if (config_.purges("environment") || control.took_over()) {
      control.purge([&](const std::string& path) { return may_stay(modules, root, path); });
    }
    modules.install();
  }

  EnvironmentOutcome update(const BranchEnvironment& environment, const std::string& root) const {
    const time_t started = time(nullptr);
    const std::string& remote = environment.repository->remote;
    const std::string summary = join_path(root, kR10kSummaryName);
    const GitMirror mirror(sources_, remote, "");
    Change change(root);
    ControlFiles control(change, mirror,
                         {.name = "control", .git = public_git_url(remote), .commit = environment.commit},
                         options_.force);
    ModuleDeploy modules(sources_, change, environment_puppetfile(environment, control.checkout()),
                         module_options(environment, root, control.checkout()));
    const bool with_modules = options_.modules || modules.has_lock() || !path_exists(summary);
    plan(change, control, modules, with_modules);
    if (modules.write_lock()) {
      log::warning(fmt::format("{} on branch '{}' does not match its Puppetfile; the deployed copy now does",
                               kLockFileName, environment.branch));
    }
    const std::string text = r10k_summary_text(
        environment, with_modules ? summarize_modules(sources_, environment, modules) : summarized_modules(root),
        started);
    if (change.empty()) {
      write_file_atomically(summary, text);
      return {false, modules.outcomes()};
    }
    change.write(summary, text);
    change.commit();
    control.finish();
    return {true, modules.outcomes()};
  }

  void remove(const BranchEnvironment& environment) const {
    const std::string path = environment.path();
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
      if (!options_.force) throw Error("local-edits", "no deploy made it");
      remove_tree(path);
      return;
    }
    Change change(path);
    if (!options_.force) require_nothing_unsaved(sources_, environment, change);
    const std::string removed = removed_tree_path(path);
    remove_tree(removed);
    make_parent_directories(removed);
    change_tree(path, {{"", path, removed}});
    discard_removed_environments(environment.repository->basedir);
  }

  const Sources& sources_;
  const R10kConfig& config_;
  EnvironmentDeployOptions options_;
  std::vector<Descriptor> locks_;
};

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

Puppetfile environment_puppetfile(const BranchEnvironment& environment, const std::string& checkout) {
  const std::string& name = environment.repository->puppetfile_name;
  const std::string path = absolute_path(name, checkout);
  if (!is_file(path)) return {.moduledir = "modules"};
  return read_puppetfile({.path = path, .root = checkout, .shown_path = absolute_path(name, environment.path())});
}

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
    if (config.purges("deployment")) deployer.purge(all);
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
