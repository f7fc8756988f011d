#include "deploy/fixtures.h"

#include <array>
#include <filesystem>

#include "deploy/fixtures_file.h"
#include "deploy/git.h"
#include "deploy/git_choice.h"
#include "deploy/module_directories.h"
#include "deploy/release.h"
#include "environment/environment.h"
#include "environment/environment_path.h"
#include "support/directories.h"
#include "support/log.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Beside a fixture that links to a part of a repository, this directory holds the whole.
constexpr std::string_view kWholeRepositories = ".repositories";

/// What a module or control repository asks for.
struct FixtureNeeds {
  std::vector<Fixture> fixtures;
  /// The project's own locks, which `update` does not override.
  EarlierPins locks;
  bool with_dependencies = false;
  std::vector<std::string> module_path;

  void add(Fixture fixture) {
    const auto same_place = [&](const Fixture& other) { return other.path() == fixture.path(); };
    if (std::ranges::none_of(fixtures, same_place)) fixtures.push_back(std::move(fixture));
  }
};

bool is_link(const Fixture& fixture) { return fixture.module.source == DeclaredModule::Source::Local; }

void add_metadata_dependencies(FixtureNeeds& needs, const std::string& root) {
  needs.with_dependencies = true;
  for (const ReleaseDependency& dependency : Release::in_directory(root).dependencies) {
    Fixture fixture{.module = {.title = dependency.title,
                               .name = short_module_name(dependency.title),
                               .directory = join_path(root, kFixtureModules),
                               .version = dependency.range}};
    if (!is_forge_name(dependency.title) || !VersionRange::parse(dependency.range)) {
      fixture.unsupported = Error("fixture-unsupported", "the dependency '{}' in {}/metadata.json {}", dependency.title,
                                  root, "needs a name such as author/module, and a valid range of versions");
    }
    needs.add(std::move(fixture));
  }
}

/// The repository's own part of its module path: what a variable adds belongs to a server.
std::vector<std::string> control_module_path(const std::string& root) {
  const std::string given = environment_conf_value(root, "modulepath");
  std::vector<std::string> directories = comma_list(given.empty() ? "modules" : given, ":");
  std::erase_if(directories, [](const std::string& directory) { return contains(directory, '$'); });
  return strings_of(directories, [&](const std::string& directory) { return absolute_path(directory, root); });
}

/// Each fixture directory follows the directory that it stands in for. What is deployed there is not fetched again.
void add_puppetfile_modules(FixtureNeeds& needs, const std::string& root) {
  const Puppetfile puppetfile = read_puppetfile({root + "/Puppetfile", root});
  needs.locks = {read_lock_file(join_path(root, kLockFileName)).value_or(std::vector<LockedModule>()),
                 read_librarian_lock(root + "/Puppetfile.lock")};
  std::vector<std::string>& path = needs.module_path;
  for (DeclaredModule module : puppetfile.modules) {
    if (module.source == DeclaredModule::Source::Local || is_directory(module.path_from(root))) continue;
    const auto usual = std::ranges::find(path, absolute_path(module.directory, root));
    module.directory =
        module.placed ? absolute_path(module.directory, root + "/spec/fixtures") : join_path(root, kFixtureModules);
    if (usual != path.end() && !contains(path, module.directory)) path.insert(usual + 1, module.directory);
    needs.add({.module = std::move(module), .forge = puppetfile.forge});
  }
}

FixtureNeeds read_fixture_needs(const Settings& settings, const std::string& root) {
  const auto has = [&](std::string_view name) { return path_exists(join_path(root, name)); };
  const bool is_control = is_control_repository(root);
  const std::string file = find_fixtures_file(root);
  const std::string directory = join_path(root, kFixtureModules);
  FixtureNeeds needs;
  if (is_control) needs.module_path = control_module_path(root);
  if (!file.empty()) {
    for (Fixture& fixture : read_fixtures_file(file, root, settings.puppet_version())) needs.add(std::move(fixture));
  } else if (is_control && has("Puppetfile")) {
    add_puppetfile_modules(needs, root);
  } else if (has("metadata.json")) {
    add_metadata_dependencies(needs, root);
  }
  if (!is_control && (has("metadata.json") || has("manifests") || has("lib/puppet") || !file.empty())) {
    const std::string name = own_module_name(root);
    // A module's specs must never run on a fetched copy of it.
    std::erase_if(needs.fixtures, [&](const Fixture& one) { return one.module.name == name && !is_link(one); });
    needs.add(
        {.module = {.source = DeclaredModule::Source::Local, .name = name, .directory = directory}, .link = root});
  }
  if (!contains(needs.module_path, directory)) needs.module_path.push_back(directory);
  return needs;
}

/// Where the fetched files of a fixture are.
DeclaredModule fetched_module(const Fixture& fixture) {
  DeclaredModule module = fixture.module;
  if (!fixture.subdir.empty()) module.directory = join_path(module.directory, kWholeRepositories);
  return module;
}

bool is_subdir_link(const std::string& path) {
  return link_target(path).starts_with(join_path(kWholeRepositories, ""));
}

/// Brings spec/fixtures up to date. The fetched modules change together or not at all.
class FixtureInstaller {
 public:
  FixtureInstaller(const Settings& settings, const std::string& root, FixtureNeeds needs, bool update)
      : root_(root),
        needs_(std::move(needs)),
        update_(update),
        sources_(settings),
        change_(root + "/spec/fixtures"),
        directories_(sources_, change_, kFixtureRecords, false) {
    if (const auto key = environment_variable("FORGE_API_KEY"); key && !key->empty()) {
      sources_.forge_authorization = "Bearer " + *key;
    }
    for (const std::string& path : directories_.recorded()) {
      std::optional<Record> record = directories_.record_of(path);
      if (record && is_directory(path) && is_locked_copy(record->pin, path)) ours_.emplace_back(path, record->pin);
    }
  }

  void install() {
    choose_fetched();
    std::vector<std::string> forges;
    for (const Fixture* fixture : fetched_) {
      if (!contains(forges, fixture->forge)) forges.push_back(fixture->forge);
    }
    for (const std::string& forge : forges) fetch_from(forge);
    remove_dropped();
    for (const Fixture* fixture : fetched_) {
      if (!fixture->subdir.empty()) link_subdir(*fixture);
    }
    change_.commit();
    for (const Fixture& fixture : needs_.fixtures) {
      if (is_link(fixture)) link(fixture);
    }
    for (const std::string& message : done_) log::notice(message);
    for (const Fixture* fixture : fetched_) {
      if (is_directory(fixture->path())) continue;
      throw Error("fixtures-invalid", "the repository of fixture '{}' has no directory {}", fixture->module.name,
                  fixture->subdir)
          .at(fixture->module.location);
    }
  }

 private:
  const LockedModule* our_pin(const std::string& path) const {
    const auto* found = find_where(ours_, [&](const auto& one) { return one.first == path; });
    return found != nullptr ? &found->second : nullptr;
  }

  bool is_foreign(const std::string& path) const {
    return entry_exists(path) && our_pin(path) == nullptr && !is_subdir_link(path);
  }

  /// A fetched module that has been committed to is the user's, and would stay as it is whatever its entry said.
  void refuse_stale_copy(const Fixture& fixture) {
    const std::optional<Record> record = directories_.record_of(fixture.path());
    if (!record || is_symbolic_link(fixture.path())) return;
    const DeclaredModule& module = fixture.module;
    const bool is_git = module.source == DeclaredModule::Source::Git;
    if (module.control_branch ||
        record->pin.requested == (is_git ? GitChoice(sources_, module, "", "").requested() : module.version))
      return;
    throw Error("fixture-moved", "the entry of fixture '{}' has changed, but {} is no longer what was fetched",
                fixture.module.name, fixture.path())
        .at(fixture.module.location)
        .note("move the directory away to have it fetched again");
  }

  void choose_fetched() {
    bool any_foreign = false;
    for (const Fixture& fixture : needs_.fixtures) {
      if (is_link(fixture)) continue;
      if (is_foreign(fixture.path())) {
        refuse_stale_copy(fixture);
        any_foreign = true;
      } else {
        fetched_.push_back(&fixture);
      }
    }
    if (any_foreign && ours_.empty() && !update_ && !fetched_.empty()) {
      const auto names = strings_of(std::exchange(fetched_, {}), [](const Fixture* one) { return one->module.name; });
      log::warning(fmt::format("{} was filled by other means, and lacks {}; --update-fixtures adds what is missing",
                               kFixtureModules, some_names(names, 8)));
    }
    for (const Fixture* fixture : fetched_) {
      if (fixture->unsupported) throw Error(*fixture->unsupported);
    }
  }

  std::vector<PinnedModule> pin(const Sources& sources, const std::string& forge) const {
    Puppetfile puppetfile{.moduledir = join_path(root_, kFixtureModules)};
    EarlierPins earlier = needs_.locks;
    PinningOptions options{.root = root_, .checkout = root_};
    const auto is_locked = [&](const std::string& name) {
      return contains(strings_of(earlier.locked, &LockedModule::name), name);
    };
    std::vector<std::string> unlocked;
    for (const Fixture* fixture : fetched_) {
      if (fixture->forge != forge) continue;
      const DeclaredModule& module = puppetfile.modules.emplace_back(fetched_module(*fixture));
      if (module.control_branch) options.control_branch = current_branch(root_);
      if (is_locked(module.name)) continue;
      unlocked.push_back(module.name);
      const LockedModule* pin = our_pin(module.path_from(root_));
      if (pin != nullptr) earlier.locked.push_back(*pin);
      const bool settled = pin != nullptr && pin->requested == module.version && !update_;
      options.resolve |= needs_.with_dependencies && !settled;
    }
    for (const auto& [path, pin] : ours_) {
      if (!needs_.with_dependencies || !pin.dependency || is_locked(pin.name)) continue;
      earlier.locked.push_back(pin);
      unlocked.push_back(pin.name);
    }
    if (update_ && !unlocked.empty()) options.update = unlocked;
    return pin_modules(sources, puppetfile, earlier, options);
  }

  void fetch_from(const std::string& forge) {
    Sources sources = sources_;
    sources.offer_forge(forge);
    std::vector<PinnedModule> pinned = pin(sources, forge);
    std::vector<PinnedModule*> missing;
    for (PinnedModule& module : pinned) {
      const std::string path = wanted_.emplace_back(module.pin.path_from(root_));
      const LockedModule* there = our_pin(path);
      // A record that names another request would make every later run ask the network again.
      if (there != nullptr && module.is_same_as(*there) && module.pin.requested == there->requested) continue;
      if (module.pin.dependency && (is_foreign(path) || is_provided_otherwise(module.pin.name))) continue;
      // A relative path would start from spec/fixtures.
      if (!module.url.empty() && !contains(module.url, ':')) module.url = absolute_path(module.url, root_);
      if (is_subdir_link(path)) change_.remove(path);
      missing.push_back(&module);
      done_.push_back(fmt::format("installed fixture {} ({})", module.pin.name, module.pin.describe()));
    }
    ModuleDirectories(sources, change_, kFixtureRecords, false).install(missing);
  }

  bool is_provided_otherwise(const std::string& name) const {
    const auto links_it = [&](const Fixture& one) { return is_link(one) && one.module.name == name; };
    const std::string deployed = join_path(root_ + "/modules", name);
    return std::ranges::any_of(needs_.fixtures, links_it) ||
           (contains(needs_.module_path, parent_path(deployed)) && is_directory(deployed));
  }

  void remove_dropped() {
    for (const auto& [path, pin] : ours_) {
      if (contains(wanted_, path)) continue;
      try {
        directories_.remove(path);
        done_.push_back(fmt::format("removed fixture {}", pin.name));
      } catch (const Error& error) {
        log::warning(fmt::format("keeping a fixture that is no longer called for: {}", error.message()));
        continue;
      }
      const std::string link = join_path(parent_path(parent_path(path)), pin.name);
      if (base_name(parent_path(path)) == kWholeRepositories && is_subdir_link(link) && !contains(wanted_, link)) {
        change_.remove(link);
      }
    }
  }

  void link_subdir(const Fixture& fixture) {
    const std::string target = fmt::format("{}/{}/{}", kWholeRepositories, fixture.module.name, fixture.subdir);
    const bool replaceable = !change_.holds(fixture.path()) || is_subdir_link(fixture.path());
    if (!replaceable || link_target(fixture.path()) == target) return;
    const std::string staged = change_.stage(fixture.path());
    make_symbolic_link(target, staged);
    change_.replace(staged, fixture.path());
  }

  /// A new link takes nothing away, so it needs no journal, whose syncs would slow every fresh checkout.
  void link(const Fixture& fixture) const {
    const std::string path = fixture.path();
    const std::string target = absolute_path(fixture.link, fixture.module.directory);
    if (!entry_exists(path)) {
      if (fixture.unsupported) throw Error(*fixture.unsupported);
      make_directories(fixture.module.directory);
      // A relative link still serves after the project is copied or moved.
      const std::string relative =
          std::filesystem::path(target).lexically_relative(require_real_path(fixture.module.directory));
      make_symbolic_link(is_within(target, root_) ? relative : target, path);
    } else if (!fixture.unsupported && real_path_of(path) != real_path_of(target)) {
      log::warning(fmt::format("{} does not lead to {}, so the specs do not see that; remove it to have it made again",
                               path, target));
    }
  }

  const std::string& root_;
  FixtureNeeds needs_;
  bool update_;
  Sources sources_;
  Change change_;
  ModuleDirectories directories_;
  /// The directories that an earlier run fetched, with their versions.
  std::vector<std::pair<std::string, LockedModule>> ours_;
  std::vector<const Fixture*> fetched_;
  std::vector<std::string> wanted_;
  std::vector<std::string> done_;
};

}  // namespace

bool is_control_repository(const std::string& root) {
  const auto has = [&](std::string_view name) { return path_exists(join_path(root, name)); };
  if (!has("metadata.json")) return has("Puppetfile") || has("environment.conf");
  // A site may have the file for its supported systems, and a module may have any one of these.
  const std::array signs{has("Puppetfile"), has("environment.conf"),
                         has("manifests/site.pp") && !has("manifests/init.pp")};
  return std::ranges::count(signs, true) > 1 || !environment_conf_value(root, "modulepath").empty();
}

std::string own_module_name(const std::string& root) {
  const std::string title = Release::in_directory(root).title;
  const std::string_view name = title.empty() ? base_name(root) : title;
  return std::string(name.substr(name.rfind('-') + 1));
}

std::vector<std::string> prepare_fixtures(const Settings& settings, const std::string& root, bool update) {
  const std::string top = require_real_path(root);
  FixtureNeeds needs = read_fixture_needs(settings, top);
  std::vector<std::string> module_path = needs.module_path;
  if (!needs.fixtures.empty()) make_directories(top + "/spec/fixtures");
  if (is_directory(top + "/spec/fixtures")) FixtureInstaller(settings, top, std::move(needs), update).install();
  return module_path;
}

}  // namespace bunraku
