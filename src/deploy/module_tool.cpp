#include "deploy/module_tool.h"

#include <unistd.h>

#include <algorithm>

#include "deploy/archive.h"
#include "deploy/forge.h"
#include "deploy/git.h"
#include "deploy/module_directories.h"
#include "deploy/resolver.h"
#include "environment/module_listing.h"
#include "environment/module_locks.h"
#include "environment/setting_values.h"
#include "environment/tree_pin.h"
#include "support/digest.h"
#include "support/directories.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/json.h"
#include "value/semver.h"

namespace bunraku {
namespace {

struct InstalledModule {
  Release release;  ///< Its title is its directory's name if it has no metadata.
  std::string path;

  std::string directory() const { return std::string(parent_path(path)); }
};

/// Compiles pin the directory above a module directory, so the change is made there if that is ours to write in.
std::string change_root_for(const std::string& directory) {
  const std::string above(parent_path(directory));
  struct stat status{};
  const bool ours =
      stat(above.c_str(), &status) == 0 && (status.st_mode & S_ISVTX) == 0 && access(above.c_str(), W_OK) == 0;
  return ours && above != "/" ? above : directory;
}

/// Older releases list the MD5 of each of their files.
std::vector<std::string> differences_from_checksums(const std::string& directory) {
  std::vector<std::string> changed;
  const Value sums = is_file(directory + "/checksums.json") ? read_json_file(directory + "/checksums.json") : Value();
  if (!sums.is_hash()) return changed;
  for (const auto& [name, sum] : sums.as_hash()) {
    const std::string path = join_path(directory, name.as_string());
    if (base_name(path) == "checksums.json" || !is_file(path)) continue;
    if (!(sum == hex_digest(Digest::Algorithm::Md5, read_file(path)))) changed.emplace_back(name.as_string());
  }
  return changed;
}

class ModuleTool {
 public:
  ModuleTool(const Sources& sources, const Environment& environment, ModuleRequest request)
      : sources_(sources), environment_(environment), request_(std::move(request)), forge_(sources) {
    environment.pin().release();
    request_.ignore_changes = request_.ignore_changes || request_.force;
    request_.ignore_dependencies = request_.ignore_dependencies || request_.force;
    title_ = replace_all(request_.name, "/", "-");
    const std::optional<VersionRange> range = VersionRange::parse(request_.version);
    if (!range) throw Error("module-version", "'{}' is not a version or a range of versions", request_.version);
    range_ = *range;
    find_installed();
  }

  std::vector<ChangedModule> install() {
    if (directories_.empty()) throw Error("module-path-empty", "the module path is empty: give --target-dir");
    const std::string& directory = directories_[0];
    log::notice(fmt::format("Preparing to install into {} ...", directory));
    const bool from_archive = is_file(request_.name);
    if (!from_archive && !is_forge_name(title_)) {
      throw Error("module-name", "'{}' is neither a file nor a name such as puppetlabs-stdlib", request_.name);
    }
    begin_change(directory);
    if (from_archive) unpack_archive(directory);
    if (const InstalledModule* present = installed_as(title_); present != nullptr && !request_.force) {
      if (!range_.includes(present->release.version)) {
        throw Error("module-installed", "{} is already installed, at version {}", title_, present->release.version)
            .note("'module upgrade' moves it to a newer version, and --force installs this one over it");
      }
      log::notice(fmt::format("Module {} {} is already installed.", title_, present->release.version));
      return {};
    }
    return put_in_place(choose_releases(), directory, nullptr);
  }

  std::vector<ChangedModule> upgrade() {
    log::notice(fmt::format("Preparing to upgrade '{}' ...", request_.name));
    const InstalledModule& present = only_installed(VersionRange());
    const std::string& version = present.release.version;
    log::notice(fmt::format("Found '{}' (v{}) in {} ...", title_, version, present.directory()));
    begin_change(present.directory());
    const std::vector<Release> chosen = choose_releases();
    const auto number = [](const std::string& text) {
      return SemanticVersion::parse(text).value_or(SemanticVersion());
    };
    const int order = number(chosen[0].version).compare(number(version));
    if (order < 0 && !request_.force) {
      throw Error("module-downgrade", "{} is at {}, which is newer than {}; --force goes back", title_, version,
                  chosen[0].version);
    }
    if (order != 0 || request_.force) return put_in_place(chosen, present.directory(), &present);
    refuse_if_held_back(version);
    log::notice("The installed version is already the latest version matching the request");
    return {};
  }

  ChangedModule uninstall() {
    log::notice(fmt::format("Preparing to uninstall '{}' ...", request_.name));
    const InstalledModule& present = only_installed(range_);
    for (const InstalledModule& other : installed_) {
      for (const ReleaseDependency& dependency : other.release.dependencies) {
        if (request_.force || !equals_ignoring_case(dependency.title, title_)) continue;
        throw Error("module-required", "{} {} requires {}; --force removes it all the same", other.release.title,
                    other.release.version, title_);
      }
    }
    begin_change(present.directory());
    protect(present.path, false);
    modules_->remove(present.path);
    change_->commit();
    return {present.release, present.directory(), ""};
  }

 private:
  void find_installed() {
    const std::vector<std::string> vendored = environment_.settings().vendor_directories();
    if (!request_.target_dir.empty()) directories_.push_back(expand_path(request_.target_dir));
    for (const std::string& directory : environment_.module_path()) {
      if (!contains(vendored, directory) && !contains(directories_, directory)) directories_.push_back(directory);
    }
    for (const std::string& directory : directories_) {
      for (const Module& module : modules_in(directory)) {
        installed_.push_back({Release::from_metadata(module.metadata()), module.path()});
        if (installed_.back().release.title.empty()) installed_.back().release.title = module.name();
      }
    }
  }

  const InstalledModule* installed_as(const std::string& title) const {
    return find_where(installed_,
                      [&](const InstalledModule& module) { return equals_ignoring_case(module.release.title, title); });
  }

  const InstalledModule& only_installed(const VersionRange& range) const {
    std::vector<const InstalledModule*> found;
    std::vector<std::string> titles;
    for (const InstalledModule& module : installed_) {
      const Release& release = module.release;
      titles.push_back(release.title);
      const bool fits = range.includes(release.version) || !VersionRange().includes(release.version);
      if (equals_ignoring_case(release.title, title_) && fits) found.push_back(&module);
    }
    if (found.size() == 1) return *found[0];
    if (found.size() > 1) {
      throw Error("module-ambiguous", "{} is in both {} and {}: choose one with --modulepath", title_,
                  found[0]->directory(), found[1]->directory());
    }
    if (const InstalledModule* other = installed_as(title_)) {
      throw Error("module-not-installed", "{} is at {}, not {}", title_, other->release.version, request_.version);
    }
    Error missing("module-not-installed", "{} is not installed", title_);
    const auto* fuller =
        find_where(titles, [&](const std::string& title) { return short_module_name(title) == title_; });
    throw fuller != nullptr ? missing.note(fmt::format("did you mean '{}'?", *fuller))
                            : missing.suggest(title_, titles);
  }

  void begin_change(const std::string& directory) {
    make_directories(directory);
    change_.emplace(change_root_for(directory));
    // `protect` judges here, because this tool also replaces modules of which it knows nothing.
    modules_.emplace(sources_, *change_, kInstalledRecords, true);
  }

  void unpack_archive(const std::string& directory) {
    unpacked_ = change_->stage(join_path(directory, "archive"));
    unpack_module(request_.name, unpacked_);
    archived_ = Release::in_directory(unpacked_);
    title_ = archived_.title;
    if (!is_forge_name(title_) || !VersionRange().includes(archived_.version)) {
      throw Error(errors::kArchiveInvalid, "the metadata.json in {} lacks a name or a version", request_.name);
    }
    request_.version = archived_.version;
    range_ = VersionRange::parse(archived_.version).value_or(VersionRange());
  }

  std::vector<Release> releases(const std::string& title) {
    if (!std::exchange(announced_, true)) log::notice(fmt::format("Downloading from {} ...", forge_.address()));
    std::vector<Release> found = forge_.releases(title);
    if (request_.ignore_dependencies) {
      for (Release& release : found) release.dependencies.clear();
    }
    return found;
  }

  /// What is installed stays if it will do, and otherwise moves only within its major version.
  std::vector<Release> choose_releases() {
    Resolver resolver([this](const std::string& title) { return releases(title); });
    resolver.require({title_, request_.version}, "the command");
    for (const InstalledModule& module : installed_) {
      const Release& release = module.release;
      const std::optional<SemanticVersion> version = SemanticVersion::parse(release.version);
      const bool target = equals_ignoring_case(release.title, title_);
      if (request_.force || target || !version || installed_as(release.title) != &module) continue;
      const std::string who = fmt::format("the installed {} {}", release.title, release.version);
      resolver.prefer(release);
      resolver.limit({release.title, fmt::format(">={} {}.x", release.version, version->major)}, "keeping " + who);
      for (const ReleaseDependency& dependency : release.dependencies) resolver.limit(dependency, who);
    }
    if (!unpacked_.empty()) {
      if (request_.ignore_dependencies) archived_.dependencies.clear();
      resolver.fix(short_module_name(title_), archived_, "it comes from an archive");
    }
    return vector_of<Release>(resolver.solve(), &std::pair<std::string, Release>::second);
  }

  void refuse_if_held_back(const std::string& version) {
    for (const Release& release : forge_.releases(title_)) {
      if (release.version == version) return;
      if (!range_.includes(release.version)) continue;
      throw Error("module-held-back", "{} stays at {}: {} does not suit the other installed modules", title_, version,
                  release.version)
          .note(fmt::format("--version {} says why, and --force upgrades it all the same", release.version));
    }
  }

  /// Only a command that talks to the Forge anyway may fetch a release to compare with.
  std::vector<std::string> edits_in(const std::string& path, bool may_fetch) {
    if (entry_exists(path + "/.git")) return unsaved_git_work(path);
    for (const std::string_view kind : {kInstalledRecords, kDeployedRecords}) {
      const std::optional<Record> record = ModuleDirectories(sources_, *change_, kind, true).record_of(path);
      if (record && is_locked_copy(record->pin, path)) return changed_files(path, record->files);
    }
    if (!may_fetch || is_file(path + "/checksums.json")) return differences_from_checksums(path);
    return modules_->edits_since_release(path).value_or(std::vector<std::string>());
  }

  void protect(const std::string& path, bool replaced) {
    const LockedModule* locked = environment_.locks().find(base_name(path));
    if (locked != nullptr && !request_.force && is_locked_copy(*locked, path)) {
      throw Error("module-locked", "{} is locked at {}: change the Puppetfile and deploy", path, locked->describe());
    }
    if (request_.ignore_changes) return;
    const std::vector<std::string> edits = edits_in(path, replaced);
    if (edits.empty()) return;
    throw Error("local-edits", "{} has local changes: {}", path, some_names(edits))
        .note("--ignore-changes discards them");
  }

  void refuse_namesake(const Release& release) const {
    for (const InstalledModule& module : installed_) {
      if (request_.force || base_name(module.path) != short_module_name(release.title)) continue;
      if (equals_ignoring_case(module.release.title, release.title)) continue;
      throw Error("module-conflict", "{} cannot be installed, because {} holds {}", release.title, module.path,
                  module.release.title)
          .note("--force installs it all the same, and without its dependencies");
    }
  }

  std::vector<ChangedModule> put_in_place(const std::vector<Release>& chosen, const std::string& directory,
                                          const InstalledModule* upgraded) {
    std::vector<ChangedModule> changed;
    std::vector<PinnedModule> pinned;
    for (const Release& release : chosen) {
      const bool asked = &release == chosen.data();
      const InstalledModule* present = asked ? upgraded : installed_as(release.title);
      if (!asked && present != nullptr && present->release.version == release.version) continue;
      refuse_namesake(release);
      if (present != nullptr) protect(present->path, true);
      const std::string name =
          present != nullptr ? std::string(base_name(present->path)) : short_module_name(release.title);
      changed.push_back({release, present != nullptr ? present->directory() : directory,
                         present != nullptr ? present->release.version : ""});
      pinned.push_back({.pin = {.name = name,
                                .directory = changed.back().directory,
                                .forge = release.title,
                                .version = release.version}});
      const std::string target = pinned.back().pin.path_from("/");
      if (present == nullptr && !request_.force && entry_exists(target)) {
        throw Error("module-conflict", "{} is in the way of {}; --force replaces it", target, release.title);
      }
    }
    std::vector<PinnedModule*> fetched;
    for (PinnedModule& module : pinned) {
      if (&module != pinned.data() || unpacked_.empty()) fetched.push_back(&module);
    }
    modules_->install(fetched);
    if (!unpacked_.empty()) modules_->adopt(unpacked_, pinned[0]);
    log::notice(fmt::format("{} -- do not interrupt ...", upgraded != nullptr ? "Upgrading" : "Installing"));
    change_->commit();
    return changed;
  }

  const Sources& sources_;
  const Environment& environment_;
  ModuleRequest request_;
  Forge forge_;
  std::string title_;
  VersionRange range_;
  std::vector<std::string> directories_;
  std::vector<InstalledModule> installed_;
  std::optional<Change> change_;
  std::optional<ModuleDirectories> modules_;
  std::string unpacked_;  ///< Where a local archive is staged.
  Release archived_;
  bool announced_ = false;
};

/// Each module appears once, below the first that needs it.
ModuleRow changed_module_row(const ChangedModule& module, const std::vector<ChangedModule>& all, StringSet& shown) {
  check_stack();
  const Release& release = module.release;
  const bool upgraded = !module.previous.empty() && module.previous != release.version;
  ModuleRow row{fmt::format("{} ({}v{})", release.title, upgraded ? fmt::format("v{} -> ", module.previous) : "",
                            release.version)};
  if (module.directory != all[0].directory) row.text += fmt::format(" [{}]", module.directory);
  shown.insert(release.title);
  for (const ReleaseDependency& dependency : release.dependencies) {
    for (const ChangedModule& other : all) {
      if (!equals_ignoring_case(other.release.title, dependency.title) || shown.contains(other.release.title)) continue;
      row.children.push_back(changed_module_row(other, all, shown));
    }
  }
  std::ranges::sort(row.children, {}, &ModuleRow::text);
  return row;
}

}  // namespace

std::vector<ChangedModule> install_module(const Sources& sources, const Environment& environment,
                                          ModuleRequest request) {
  return ModuleTool(sources, environment, std::move(request)).install();
}

std::vector<ChangedModule> upgrade_module(const Sources& sources, const Environment& environment,
                                          ModuleRequest request) {
  return ModuleTool(sources, environment, std::move(request)).upgrade();
}

ChangedModule uninstall_module(const Sources& sources, const Environment& environment, ModuleRequest request) {
  return ModuleTool(sources, environment, std::move(request)).uninstall();
}

std::string draw_changed_modules(const std::vector<ChangedModule>& changed) {
  if (changed.empty()) return "";
  StringSet shown;
  std::vector<ModuleRow> rows;
  for (const ChangedModule& module : changed) {
    if (!shown.contains(module.release.title)) rows.push_back(changed_module_row(module, changed, shown));
  }
  std::string text = changed[0].directory + "\n";
  draw_module_rows(text, rows, "");
  return text;
}

}  // namespace bunraku
