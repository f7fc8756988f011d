#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "deploy/module_directories.h"

namespace bunraku {

struct ModuleOutcome {
  enum class Action : uint8_t { Unchanged, Edited, Installed, Updated, Removed };

  Action action;
  LockedModule pin;  ///< Only the name, for a removed directory that was no module of ours.
  std::string path;
  std::string previous;  ///< `describe` of what an update replaced, if that is known.

  bool changed() const { return action != Action::Unchanged && action != Action::Edited; }
  std::string_view action_name() const;
  /// "installed stdlib (puppetlabs-stdlib 9.4.1)".
  std::string describe() const;
};

enum class LockUse : uint8_t {
  Ignore,  ///< The directory's modules.lock is another Puppetfile's.
  Heed,    ///< If there is one, it is followed and kept up to date.
  Create,  ///< One is started if need be, from a Puppetfile.lock if there is that.
};

struct ModuleDeployOptions {
  PinningOptions pinning;
  bool force = false;
  LockUse lock = LockUse::Heed;
};

/// Plans the deploy of one Puppetfile into a Change.
class ModuleDeploy {
 public:
  enum class Owner : uint8_t {
    Repository,  ///< It stays.
    Deploy,      ///< Another tool's deploy fetched it, so it goes.
    Unknown,     ///< It goes only with `force`, and otherwise gets a warning.
  };

  /// `change` must outlive it. Locks are read from `options.pinning.checkout`.
  ModuleDeploy(Sources sources, Change& change, Puppetfile puppetfile, ModuleDeployOptions options);

  const Puppetfile& puppetfile() const { return puppetfile_; }
  bool has_lock() const { return lock_.has_value(); }

  /// Decides the versions. Only the modules that `wanted` accepts are deployed; the others stay as they are.
  void pin(FunctionRef<bool(const std::string&)> wanted);
  /// Plans to remove the modules that earlier deploys put there and that are no longer called for.
  void remove_dropped();
  /// Then the same for whatever else is in the module directories, as `owner_of` its path says.
  void remove_others(FunctionRef<Owner(const std::string&)> owner_of);
  /// Fetches, and plans to put in place, what is missing or out of date.
  void install();
  /// Plans to write the lock if it would change, and returns whether. Call it after `install`.
  bool write_lock();

  /// Whether `path` is a module's directory, or one above a module.
  bool manages(const std::string& path) const;
  const std::vector<ModuleOutcome>& outcomes() const { return outcomes_; }

 private:
  std::vector<std::string> module_paths() const;
  bool needs_install(PinnedModule& module, ModuleOutcome& outcome) const;

  Sources sources_;
  Change& change_;
  Puppetfile puppetfile_;
  ModuleDeployOptions options_;
  ModuleDirectories directories_;
  std::optional<std::vector<LockedModule>> lock_;
  std::vector<PinnedModule> pinned_;
  /// The lock's entries for modules that are left as they are.
  std::vector<LockedModule> untouched_;
  std::vector<ModuleOutcome> outcomes_;
};

/// What `deploy_puppetfile` does.
struct PuppetfileTask {
  PuppetfileSource source;
  ModuleDeployOptions options;
  bool install = true;
  /// A regular expression for the names of modules to leave alone.
  std::string excluded = {};
};

struct PuppetfileOutcome {
  std::vector<ModuleOutcome> modules;
  bool lock_written = false;
};

/// Deploys a Puppetfile in its own directory, wholly or not at all.
PuppetfileOutcome deploy_puppetfile(const Sources& sources, PuppetfileTask task);

}  // namespace bunraku
