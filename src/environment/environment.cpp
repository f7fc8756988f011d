#include "environment/environment.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "environment/environment_path.h"
#include "environment/ini_file.h"
#include "environment/module_locks.h"
#include "environment/setting_values.h"
#include "environment/tree_pin.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/input_log.h"
#include "support/log.h"
#include "support/path_map.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kEnvironmentSettings[] = {
    "compat",    "config_version", "environment_data_provider", "environment_timeout", "manifest", "modulepath",
    "rich_data", "static_catalogs"};

/// Paths in environment.conf start from the environment's directory, unless they start with a setting.
std::string anchored_path(std::string_view path, const std::string& directory) {
  return path.starts_with('$') ? std::string(path) : expand_path(path, directory);
}

std::string anchored_module_path(std::string_view text, const std::string& directory) {
  std::vector<std::string> directories;
  for (const std::string_view entry : split(text, ":")) {
    const std::string anchored = anchored_path(entry, directory);
    if (entry.find_first_of("*?[{") == std::string_view::npos || entry.starts_with("${")) {
      directories.push_back(anchored);
    } else {
      for (std::string& match : glob_paths(anchored)) directories.push_back(std::move(match));
    }
  }
  return join(directories, ":");
}

/// Puppet leaves out a module whose metadata is incomplete, and does not fall back on another copy.
bool has_usable_metadata(const Module& module, const Settings& settings) {
  const Value& metadata = module.metadata();
  const std::string path = join_path(module.path(), "metadata.json");
  if (metadata.is_undef()) return settings.value("strict") != "error" || !is_file(path);
  if (metadata.as_hash().empty()) return true;
  for (const std::string_view key : {"source", "author", "version", "license", "dependencies"}) {
    const Value value = metadata.as_hash().get(key);
    if (key == "dependencies" ? value.is_array() : !value.is_undef()) continue;
    log::error(fmt::format("ignoring module '{}': {} must give '{}'{}", module.name(), path, key,
                           key == "dependencies" ? " as an array" : ""));
    return false;
  }
  return true;
}

/// A catalog from elsewhere comes with its plugins, but for the types that Puppet's own agent bundles. Any other part
/// of a vendored module would be mixed with another version of it.
bool supplies_missing_types(const std::string& library, const std::string& synced) {
  const std::vector<std::string> types = list_directory(library + "/puppet/type");
  return !types.empty() && std::ranges::none_of(types, [&](const std::string& file) {
    return path_exists(fmt::format("{}/puppet/type/{}", synced, file));
  });
}

std::optional<std::string> find_in_module(const Environment& environment, std::string_view name,
                                          std::string_view directory) {
  if (name.starts_with('/')) return std::string(name);
  const size_t slash = name.find('/');
  const Module* module = slash == std::string_view::npos ? nullptr : environment.find_module(name.substr(0, slash));
  if (module == nullptr || name.find('\0') != std::string_view::npos) return std::nullopt;
  std::string path = join_path(join_path(module->path(), directory), name.substr(slash + 1));
  return path_exists(path) ? std::optional(std::move(path)) : std::nullopt;
}

/// The directories in which a Puppetfile for these modules would be. In one such as /tmp, anybody could have put a
/// lock.
std::vector<std::string> directories_above(const std::vector<std::string>& module_path) {
  std::vector<std::string> roots;
  for (const std::string& directory : module_path) {
    std::string root(parent_path(directory));
    struct stat status{};
    if (stat(root.c_str(), &status) == 0 && (status.st_mode & S_ISVTX) == 0) roots.push_back(std::move(root));
  }
  return roots;
}

}  // namespace

void check_environment_name(std::string_view name) {
  if (consists_of(name, is_word)) return;
  throw Error("environment-name", "'{}' cannot be an environment's name: use letters, digits and underscores", name);
}

Environment::Environment(const Settings& settings, Remote remote)
    : settings_(settings), name_(remote.name), is_remote_(true), pin_(std::make_unique<TreePin>()) {
  check_environment_name(name_);
  module_path_ = split_search_path(environment_variable("PUPPETLIB").value_or(""));
}

Environment::Environment(const Settings& settings) : Environment(settings, settings.string("environment")) {}

Environment::Environment(const Settings& settings, std::string_view name, std::string_view version)
    : settings_(settings), name_(name), pin_(std::make_unique<TreePin>()) {
  const CodeVersion wanted = CodeVersion::parse(version);
  directory_ = version.empty() ? locate_environment(settings, name) : wanted.directory;
  for (const TreeVersion& tree : wanted.trees) pin_->add(tree);
  const PathRedirect redirect(pin_->reads_kept() ? pin_.get() : nullptr);
  if (!directory_.empty()) {
    pin_->add(directory_);
    read_configuration();
  } else if (name == "production" || settings.list("environmentpath").empty()) {
    module_path_ = settings.list(settings.string("modulepath").empty() ? "basemodulepath" : "modulepath");
  } else {
    throw missing_environment(settings, name);
  }
  if (settings.given_by_flag("modulepath")) module_path_ = settings.list("modulepath");
  if (settings.given_by_flag("manifest")) manifest_ = settings.string("manifest");
  if (settings.given_by_flag("config_version")) version_command_ = settings.string("config_version");
  const std::vector<std::string> extra = split_search_path(environment_variable("PUPPETLIB").value_or(""));
  module_path_.insert(module_path_.begin(), extra.begin(), extra.end());
  for (std::string& directory : module_path_) directory = moved_path(directory);
  pin_module_path();
  version_ = CodeVersion{directory_, pin_->versions()}.text();
  if (pin_->reads_kept()) use_kept_paths();
}

std::string Environment::hiera_config_of(const Module& module) const {
  const std::string* replaced = find_value(hiera_configs_, module.name());
  return replaced != nullptr ? *replaced : join_path(module.path(), "hiera.yaml");
}

/// Wherever a deploy or the module tool would keep its records for these directories.
void Environment::pin_module_path() {
  const std::vector<std::string> above = directories_above(module_path_);
  for (const std::string& root : above) {
    if (root != "/") pin_->add(root);
  }
  if (!settings_.given_by_flag("modulepath")) return;
  for (const std::string& directory : module_path_) {
    const std::string parent(parent_path(directory));
    const bool own_root = parent == "/" || !contains(above, parent);
    if (own_root ? is_visible(directory) : is_visible(directory + "/.bunraku")) pin_->add(directory);
    // A Puppetfile's `moduledir` may be deeper than just below it.
    for (std::string root = parent; root.size() > 1 && !own_root; root = std::string(parent_path(root))) {
      if (!is_visible(root + "/Puppetfile")) continue;
      if (!directories_above({root + "/Puppetfile"}).empty()) pin_->add(root);
      break;
    }
  }
}

/// Modules' Ruby and programs read files by themselves, so they must be given the real locations.
void Environment::use_kept_paths() {
  for (std::string* path : {&directory_, &manifest_, &version_command_}) *path = pin_->lasting_path(*path);
  for (std::string& path : module_path_) path = pin_->lasting_path(path);
}

Environment::~Environment() = default;

const ModuleLocks& Environment::locks() const {
  if (locks_) return *locks_;
  const bool path_given = settings_.given_by_flag("modulepath");
  std::vector<ModuleLocks::Root> roots;
  if (path_given) {
    for (std::string& above : directories_above(module_path_)) roots.push_back({std::move(above)});
  }
  if (!directory_.empty()) roots.push_back({.directory = directory_, .only_on_path = path_given});
  locks_ = std::make_unique<ModuleLocks>(roots, module_path_, settings_.vendor_directories());
  return *locks_;
}

void Environment::read_configuration() {
  manifest_ = expand_path(settings_.string("default_manifest"), directory_);
  module_path_ = settings_.list("basemodulepath");
  module_path_.insert(module_path_.begin(), join_path(directory_, "modules"));

  StringSet seen;
  for (const IniFile::Entry& entry : IniFile(join_path(directory_, "environment.conf")).entries()) {
    if (entry.section != "main" || !contains(kEnvironmentSettings, entry.name)) {
      log::warning(fmt::format("ignoring '{}': environment.conf takes no sections, and only {}", entry.name,
                               join({std::begin(kEnvironmentSettings), std::end(kEnvironmentSettings)}, ", ")),
                   entry.location);
      continue;
    }
    if (!seen.insert(entry.name).second) continue;
    try {
      if (entry.name == "modulepath") {
        module_path_ = split_search_path(settings_.interpolate(anchored_module_path(entry.value, directory_)));
      } else if (entry.name == "compat") {
        take_profile(entry.value);
      } else if (entry.name == "config_version") {
        // The usual script is told where to find the environment's commit.
        const std::string kept = pin_->lasting_path(directory_);
        const std::string command =
            kept == directory_ ? entry.value : replace_all(entry.value, "$environmentpath", parent_path(kept));
        if (!command.empty()) version_command_ = settings_.interpolate(anchored_path(command, directory_), name_);
      } else if (entry.name != "manifest") {
        overrides_[entry.name] = parse_setting(*find_setting(entry.name), settings_.interpolate(entry.value));
      } else if (settings_.boolean("disable_per_environment_manifest")) {
        log::warning("ignoring 'manifest', because disable_per_environment_manifest is set", entry.location);
      } else {
        manifest_ = expand_path(settings_.interpolate(anchored_path(entry.value, directory_)));
      }
    } catch (Error& error) {
      error.at(entry.location);
      throw;
    }
  }
}

void Environment::take_profile(const std::string& compat) {
  auto own = std::make_unique<Settings>(settings_);
  own->set("compat", compat);
  own->value("compat");
  if (!settings_.given_by_flag("compat")) own_settings_ = std::move(own);
}

Value Environment::setting(std::string_view name) const {
  InputLog::note(Input::Setting, name);
  if (name == "environment") return Value::string(name_);
  if (name == "modulepath") return Value::string(join(module_path_, ":"));
  if (name == "manifest") return Value::string(manifest_.empty() ? "no_manifest" : manifest_);
  if (name == "config_version") return Value::string(version_command_);
  const auto own = overrides_.find(name);
  const bool overridden =
      own != overrides_.end() && !settings_.given_by_flag(name) && setting_is_in_profile(name, settings());
  return overridden ? own->second : settings().value(name);
}

std::vector<std::string> Environment::manifest_files() const {
  if (!is_directory(manifest_)) return path_exists(manifest_) ? std::vector{manifest_} : std::vector<std::string>();
  std::string pattern;
  for (const char c : manifest_) pattern.append(contains("*?[]{}\\", c) ? "\\" : "").push_back(c);
  std::vector<std::string> files = glob_paths(join_path(pattern, "**/*.pp"));
  std::sort(files.begin(), files.end());
  return files;
}

Value Environment::config_version() const {
  if (version_command_.empty()) return Value::integer(std::time(nullptr));
  // The setting is a command line, often with arguments, as in Puppet.
  const ProcessResult result = run_process({"/bin/sh", "-c", version_command_}, {.errors = Stream::Combine});
  if (result.succeeded()) return Value::string(trim(result.output));
  throw Error("config-version-failed", "the config_version command '{}' exited with status {}: {}", version_command_,
              result.status, trim(result.output));
}

std::optional<Module> Environment::choose_copy(std::string_view name) const {
  if (!is_module_name(name)) return std::nullopt;
  // The choice is kept, whoever asks.
  const InputLog::Passing lasting(false);
  const auto if_usable = [&](Module copy) {
    return has_usable_metadata(copy, settings()) ? std::optional(std::move(copy)) : std::nullopt;
  };
  if (const LockedModule* locked = locks().find(name)) return if_usable(locks().locked_copy(*locked));
  for (const std::string& directory : module_path_) {
    Module copy(std::string(name), join_path(directory, name));
    if (is_directory(copy.path())) return if_usable(std::move(copy));
  }
  return std::nullopt;
}

const Module* Environment::find_module(std::string_view name) const {
  const std::optional<Module>& chosen = find_or_make(chosen_, name, [&] { return choose_copy(name); });
  return chosen ? &*chosen : nullptr;
}

const std::vector<const Module*>& Environment::modules() const {
  if (modules_) return *modules_;
  for (const LockedModule& locked : locks().entries()) find_module(locked.name);
  std::vector<const Module*> winners;
  StringSet seen;
  for (const std::string& directory : module_path_) {
    for (const std::string& name : list_directory(directory)) {
      const Module* winner = find_module(name);
      if (winner != nullptr && winner->path() == join_path(directory, name) && seen.insert(name).second)
        winners.push_back(winner);
    }
  }
  return modules_.emplace(std::move(winners));
}

const Module* Environment::module_holding(std::string_view path) const {
  for (const std::string& directory : module_path_) {
    const std::string prefix = join_path(directory, "");
    if (!path.starts_with(prefix)) continue;
    const std::string_view name = path.substr(0, path.find('/', prefix.size())).substr(prefix.size());
    const Module* module = find_module(name);
    if (module != nullptr && module->path() == join_path(directory, name)) return module;
  }
  return nullptr;
}

const std::vector<std::string>& Environment::library_directories() const {
  if (library_directories_) return *library_directories_;
  for (const LockedModule& locked : locks().entries()) find_module(locked.name);
  const std::vector<std::string> vendor_directories = settings_.vendor_directories();
  const std::string synced = settings_.string("libdir");
  std::vector<std::string> libraries;
  StringSet directories;
  StringSet vendored_names;
  // Puppet takes any `*/lib`, even in a hidden copy or a directory whose name no module may have. Only what we bundle,
  // and a copy that is not the locked one, gives way wholly to the winner.
  const auto add_libraries = [&](const std::string& directory) {
    if (directory.empty() || !directories.insert(directory).second) return;
    const bool vendored = contains(vendor_directories, directory);
    for (const std::string& name : list_directory(directory)) {
      const std::string path = join_path(directory, name);
      if (name.starts_with('.') || name == kLostAndFound || !is_directory(path + "/lib")) continue;
      if (vendored && !vendored_names.insert(name).second) continue;
      if (is_remote_ && vendored && !supplies_missing_types(path + "/lib", synced)) continue;
      const Module* winner = vendored || locks().find(name) != nullptr ? find_module(name) : nullptr;
      if (winner == nullptr || winner->path() == path) libraries.push_back(resolved_path(path + "/lib"));
    }
  };
  for (const std::string& directory : module_path_) add_libraries(directory);
  if (is_directory(synced)) libraries.push_back(synced);
  for (const std::string& directory : vendor_directories) add_libraries(directory);
  return library_directories_.emplace(std::move(libraries));
}

std::optional<std::string> Environment::find_file(std::string_view name) const {
  return find_in_module(*this, name, "files");
}

std::optional<std::string> Environment::find_template(std::string_view name) const {
  return find_in_module(*this, name, "templates");
}

}  // namespace bunraku
