#include "deploy/module_deploy.h"

#include <algorithm>
#include <array>

#include "deploy/git.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku {
namespace {

void check_updated_names(const ModuleDeployOptions& options, const Puppetfile& puppetfile,
                         const std::vector<LockedModule>& locked) {
  std::vector<std::string> known = strings_of(puppetfile.modules, &DeclaredModule::name);
  for (const LockedModule& module : locked) known.push_back(module.name);
  for (const std::string& name : options.pinning.update.value_or(std::vector<std::string>())) {
    if (contains(known, name)) continue;
    throw Error("module-unknown", "there is no module '{}' in the Puppetfile or the lock", name).suggest(name, known);
  }
}

}  // namespace

std::string_view ModuleOutcome::action_name() const {
  constexpr std::array kNames{"unchanged", "edited", "installed", "updated", "removed"};
  return kNames.at(static_cast<size_t>(action));
}

std::string ModuleOutcome::describe() const {
  if (pin.git.empty() && pin.forge.empty()) return fmt::format("{} {}", action_name(), path);
  return fmt::format("{} {} ({}{}{})", action_name(), pin.name, pin.describe(), previous.empty() ? "" : ", was ",
                     previous);
}

ModuleDeploy::ModuleDeploy(Sources sources, Change& change, Puppetfile puppetfile, ModuleDeployOptions options)
    : sources_(std::move(sources)),
      change_(change),
      puppetfile_(std::move(puppetfile)),
      options_(std::move(options)),
      directories_(sources_, change, kDeployedRecords, options_.force),
      lock_(options_.lock == LockUse::Ignore ? std::nullopt
                                             : read_lock_file(join_path(options_.pinning.checkout, kLockFileName))),
      untouched_(lock_.value_or(std::vector<LockedModule>())) {
  sources_.offer_forge(puppetfile_.forge);
}

void ModuleDeploy::pin(FunctionRef<bool(const std::string&)> wanted) {
  EarlierPins earlier{std::exchange(untouched_, {}), {}};
  check_updated_names(options_, puppetfile_, earlier.locked);
  if (options_.lock == LockUse::Create)
    earlier.librarian = read_librarian_lock(options_.pinning.checkout + "/Puppetfile.lock");
  Puppetfile chosen = puppetfile_;
  // Without a lock there are no dependencies to keep in step, and the others need not even be looked up.
  if (!lock_) std::erase_if(chosen.modules, [&](const DeclaredModule& module) { return !wanted(module.name); });
  pinned_ = pin_modules(sources_, chosen, earlier, options_.pinning);
  std::erase_if(pinned_, [&](const PinnedModule& module) { return !wanted(module.pin.name); });
  for (LockedModule& locked : earlier.locked) {
    if (!wanted(locked.name)) untouched_.push_back(std::move(locked));
  }
}

std::vector<std::string> ModuleDeploy::module_paths() const {
  auto paths =
      strings_of(puppetfile_.modules, [&](const DeclaredModule& one) { return one.path_from(change_.root()); });
  for (const PinnedModule& module : pinned_) {
    if (module.pin.dependency) paths.push_back(module.pin.path_from(change_.root()));
  }
  for (const LockedModule& locked : untouched_) {
    if (locked.dependency) paths.push_back(locked.path_from(change_.root()));
  }
  return paths;
}

bool ModuleDeploy::manages(const std::string& path) const {
  const std::vector<std::string> paths = module_paths();
  return std::ranges::any_of(
      paths, [&](const std::string& module) { return module == path || module.starts_with(path + "/"); });
}

void ModuleDeploy::remove_dropped() {
  const std::vector<std::string> wanted = module_paths();
  const auto dropped = [&](const std::string& path) { return !contains(wanted, path); };
  const std::string& root = change_.root();
  std::erase_if(untouched_, [&](const LockedModule& locked) { return dropped(locked.path_from(root)); });
  // What is in any other directory may belong to a second Puppetfile.
  StringSet directories{absolute_path(puppetfile_.moduledir, root)};
  for (const std::string& path : wanted) directories.emplace(parent_path(path));
  for (const LockedModule& locked : lock_.value_or(std::vector<LockedModule>())) {
    directories.insert(absolute_path(locked.directory, root));
  }
  for (const std::string& path : directories_.recorded()) {
    if (!dropped(path) || !directories.contains(parent_path(path))) continue;
    const std::optional<Record> record = directories_.record_of(path);
    if (record && change_.holds(path)) outcomes_.push_back({ModuleOutcome::Action::Removed, record->pin, path, ""});
    directories_.remove(path);
  }
}

void ModuleDeploy::remove_others(FunctionRef<Owner(const std::string&)> owner_of) {
  const std::vector<std::string> wanted = module_paths();
  StringSet seen{change_.root()};
  for (const std::string& module : wanted) {
    const std::string directory(parent_path(module));
    if (!seen.insert(directory).second) continue;
    for (const std::string& name : list_directory(directory)) {
      const std::string path = join_path(directory, name);
      const bool declared = contains(wanted, path);
      const bool holds_puppetfile = join_path(change_.root(), "").starts_with(path + "/");
      if (declared || holds_puppetfile || name.starts_with('.') || !change_.holds(path) || manages(path)) continue;
      const Owner owner = owner_of(path);
      if (owner == Owner::Repository) continue;
      if (options_.force || owner == Owner::Deploy) {
        directories_.remove(path);
        outcomes_.push_back({ModuleOutcome::Action::Removed, {.name = name}, path, ""});
      } else {
        log::warning(fmt::format("keeping {}, which is not in the Puppetfile: declare it local, or use --force", path));
      }
    }
  }
}

bool ModuleDeploy::needs_install(PinnedModule& module, ModuleOutcome& outcome) const {
  using enum ModuleOutcome::Action;
  if (!change_.holds(outcome.path)) return true;
  outcome.action = Updated;
  const std::optional<Record> record = directories_.record_of(outcome.path);
  if (!record) return true;
  LockedModule& pin = module.pin;
  if (record->pin.describe() != pin.describe()) outcome.previous = record->pin.describe();
  const bool same = module.is_same_as(record->pin) && module.without_spec == record->without_spec &&
                    (pin.sha256.empty() || pin.sha256 == record->pin.sha256);
  if (!same || checked_out_commit(outcome.path) != pin.commit) return true;
  const std::vector<std::string> edits = changed_files(outcome.path, record->files);
  if (!edits.empty() && options_.force) return true;
  if (!edits.empty()) {
    log::warning(
        fmt::format("keeping the local changes in {}: {}; --force discards them", outcome.path, some_names(edits)));
  }
  outcome.action = edits.empty() ? Unchanged : Edited;
  pin.sha256 = record->pin.sha256;
  if (pin.content.empty()) pin.content = record->pin.content;
  return false;
}

void ModuleDeploy::install() {
  const size_t first = outcomes_.size();
  std::vector<PinnedModule*> missing;
  for (PinnedModule& module : pinned_) {
    outcomes_.push_back({ModuleOutcome::Action::Installed, {}, module.pin.path_from(change_.root()), ""});
    if (needs_install(module, outcomes_.back())) missing.push_back(&module);
  }
  directories_.install(missing);
  for (size_t i = 0; i < pinned_.size(); ++i) outcomes_[first + i].pin = pinned_[i].pin;
}

bool ModuleDeploy::write_lock() {
  if (!lock_ && options_.lock != LockUse::Create) return false;
  std::vector<LockedModule> entries = untouched_;
  for (const PinnedModule& module : pinned_) entries.push_back(module.pin);
  const std::string text = lock_file_text(std::move(entries));
  if (lock_ && text == lock_file_text(*lock_)) return false;
  change_.write(join_path(change_.root(), kLockFileName), text);
  return true;
}

PuppetfileOutcome deploy_puppetfile(const Sources& sources, PuppetfileTask task) {
  const std::string root = absolute_path(task.source.root);
  Puppetfile puppetfile = read_puppetfile(task.source);
  PinningOptions& pinning = task.options.pinning;
  pinning.root = pinning.checkout = root;
  if (std::ranges::any_of(puppetfile.modules, [](auto& one) { return one.control_branch; })) {
    pinning.control_branch = current_branch(root);
  }
  Change change(root);
  ModuleDeploy deploy(sources, change, std::move(puppetfile), std::move(task.options));
  if (task.install) {
    deploy.pin(
        [&](const std::string& name) { return task.excluded.empty() || !Regex::get(task.excluded).matches(name); });
  }
  deploy.remove_dropped();
  deploy.remove_others([&](const std::string& path) {
    return may_be_tracked(path) ? ModuleDeploy::Owner::Repository : ModuleDeploy::Owner::Unknown;
  });
  deploy.install();
  const bool lock_written = deploy.write_lock();
  change.commit();
  return {deploy.outcomes(), lock_written};
}

}  // namespace bunraku
