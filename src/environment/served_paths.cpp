#include "environment/served_paths.h"

#include <algorithm>

#include "environment/tree_pin.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

/// Any node may ask for these by name.
constexpr std::string_view kMountedDirectories[] = {"files", "lib", "facts.d", "locales", "scripts", "tasks"};
constexpr std::string_view kPrivateNames[] = {"manifests", "templates",  "functions", "types",    "plans",
                                              "data",      "hiera.yaml", "hieradata", "examples", "spec"};
constexpr std::string_view kPrivateSuffixes[] = {".pp", ".epp", ".erb", ".eyaml"};

bool is_private_name(std::string_view name) {
  return name.starts_with('.') || contains(kPrivateNames, name) ||
         std::ranges::any_of(kPrivateSuffixes, [&](std::string_view suffix) { return name.ends_with(suffix); });
}

/// The directories and private keys that any version of hiera.yaml names, each as far as it is the same for all nodes.
void add_hiera_paths(const Value& config, const std::string& environment, std::vector<std::string>& paths) {
  check_stack();
  if (config.is_array()) {
    for (const Value& item : config.as_array()) add_hiera_paths(item, environment, paths);
  }
  if (!config.is_hash()) return;
  for (const auto& [key, value] : config.as_hash()) {
    add_hiera_paths(value, environment, paths);
    if (!value.is_string() || (key != "datadir" && key != "pkcs7_private_key")) continue;
    std::string path(value.as_string());
    for (const char* variable : {"%{environment}", "%{::environment}", "%{server_facts.environment}"}) {
      path = replace_all(path, variable, environment);
    }
    const size_t variable = path.find("%{");
    paths.push_back(variable == std::string::npos ? path : path.substr(0, path.rfind('/', variable) + 1));
  }
}

/// The `winners`, and then the vendored modules for whose directory `wanted` holds and that no other copy hides.
std::vector<Module> with_vendored(const Environment& environment, const std::vector<const Module*>& winners,
                                  FunctionRef<bool(const std::string&)> wanted) {
  std::vector<Module> modules;
  modules.reserve(winners.size());
  for (const Module* module : winners) modules.push_back(*module);
  StringSet seen;
  for (const std::string& directory : environment.settings().vendor_directories()) {
    for (Module& module : modules_in(directory)) {
      if (seen.emplace(module.name()).second && wanted(module.path()) && !environment.find_module(module.name()))
        modules.push_back(std::move(module));
    }
  }
  return modules;
}

}  // namespace

std::vector<Module> synced_modules(const Environment& environment) {
  return with_vendored(environment, environment.modules(), [](const std::string&) { return true; });
}

std::vector<Module> synced_modules_with(const Environment& environment, std::string_view entry) {
  const auto has_entry = [&](const std::string& module) {
    // A directory that cannot be entered is an error only if it is a winning copy, which its reader will find.
    bool found = true;
    succeeds([&] { found = entry_exists(join_path(module, entry)); });
    return found;
  };
  std::vector<const Module*> winners;
  for (const std::string& directory : environment.module_path()) {
    for (const std::string& name : list_directory(directory)) {
      const std::string path = join_path(directory, name);
      const Module* winner = has_entry(path) ? environment.module_holding(path) : nullptr;
      if (winner != nullptr && !contains(winners, winner)) winners.push_back(winner);
    }
  }
  return with_vendored(environment, winners, has_entry);
}

/// What is private under another name: because a link leads to it, or a setting names it.
std::vector<std::string> ServedPaths::private_paths(const std::string& module) const {
  std::vector<std::string> paths{environment_.manifest()};
  std::vector<std::string> configs{environment_.pin().locate(environment_.settings().string("hiera_config"))};
  for (const std::string& directory : {module, environment_.directory()}) {
    if (directory.empty()) continue;
    for (const std::string_view name : kPrivateNames) paths.push_back(join_path(directory, name));
    configs.push_back(join_path(directory, "hiera.yaml"));
  }
  for (const std::string& config : configs) {
    if (!is_file(config)) continue;
    paths.push_back(config);
    std::vector<std::string> named;
    add_hiera_paths(read_yaml_file(config), environment_.name(), named);
    for (const std::string& path : named) paths.push_back(absolute_path(path, parent_path(config)));
  }
  for (std::string& path : paths) path = real_path_of(environment_.pin().lasting_path(path)).value_or("");
  std::erase(paths, "");
  return paths;
}

bool ServedPaths::holds(const std::string& real_path) {
  if (!modules_) {
    modules_.emplace();
    for (const Module& module : synced_modules(environment_)) {
      if (auto real = real_path_of(module.path())) modules_->push_back(std::move(*real));
    }
  }
  std::string module;
  for (const std::string& other : *modules_) {
    if (is_within(real_path, other) && other.size() > module.size()) module = other;
  }
  if (module.empty() || module == real_path) return false;
  const std::vector<std::string_view> names = split(std::string_view(real_path).substr(module.size() + 1), "/");
  if (contains(kMountedDirectories, names.front())) return true;
  const auto overlaps = [&](const std::string& path) {
    return is_within(real_path, path) || is_within(path, real_path);
  };
  return std::ranges::none_of(names, is_private_name) && std::ranges::none_of(private_paths(module), overlaps);
}

}  // namespace bunraku
