#include <map>

#include "environment/dependencies.h"
#include "environment/module_listing.h"
#include "support/error.h"
#include "support/ranges.h"
#include "value/nested.h"

namespace bunraku {
namespace {

/// Every copy of one module on an environment's module path, and which of them is used.
struct ModuleCopies {
  std::string name;
  /// Null if no copy can be used, and `problem` then says why.
  const Module* used = nullptr;
  std::string problem;
  /// In the order of the module path.
  std::vector<Module> hidden;
  std::vector<ModuleDependency> unmet;
};

void find_used_copy(const Environment& environment, ModuleCopies& copies) {
  try {
    copies.used = environment.find_module(copies.name);
    if (copies.used == nullptr) {
      copies.problem = "the first copy has invalid metadata";
      return;
    }
    std::erase_if(copies.hidden, [&](const Module& copy) { return copy.path() == copies.used->path(); });
    copies.unmet = module_dependencies(environment, *copies.used);
    std::erase_if(copies.unmet,
                  [](const auto& dependency) { return dependency.state == ModuleDependency::State::Met; });
  } catch (const Error& error) {
    copies.problem = error.message();
  }
}

/// Sorted by name.
std::vector<ModuleCopies> module_copies(const Environment& environment) {
  std::map<std::string, std::vector<Module>> by_name;
  StringSet directories;
  for (const std::string& directory : environment.module_path()) {
    if (!directories.insert(directory).second) continue;
    for (const Module& copy : modules_in(directory)) by_name[copy.name()].push_back(copy);
  }
  std::vector<ModuleCopies> all;
  for (auto& [name, copies] : by_name) {
    all.push_back({.name = name, .hidden = std::move(copies)});
    find_used_copy(environment, all.back());
  }
  return all;
}

std::string module_copy_text(const Module& copy, const Settings& settings) {
  return fmt::format("{} at {}{}", copy.version().empty() ? "(no version)" : copy.version(), copy.path(),
                     is_vendored(copy, settings) ? " (vendored)" : "");
}

Value module_copy_data(const Module& copy, const Settings& settings) {
  return Value::hash({{"version", Value::string_or_undef(copy.version())},
                      {"path", Value::string(copy.path())},
                      {"vendored", Value::boolean(is_vendored(copy, settings))}});
}

Value module_copies_data(const ModuleCopies& copies, const Settings& settings) {
  const auto copy_data = [&](const Module& copy) { return module_copy_data(copy, settings); };
  return Value::hash({{"name", Value::string(copies.name)},
                      {"used", copies.used != nullptr ? copy_data(*copies.used) : Value()},
                      {"problem", Value::string_or_undef(copies.problem)},
                      {"hidden", array_from(copies.hidden, copy_data)},
                      {"unmet_dependencies", Value::strings(strings_of(copies.unmet, &ModuleDependency::complaint))}});
}

}  // namespace

std::string explain_modules(const Environment& environment) {
  const Settings& settings = environment.settings();
  std::string text;
  for (const ModuleCopies& copies : module_copies(environment)) {
    text += fmt::format("{} {}\n", copies.name,
                        copies.used != nullptr ? module_copy_text(*copies.used, settings) : "cannot be used");
    if (!copies.problem.empty()) text += fmt::format("  problem: {}\n", copies.problem);
    for (const Module& copy : copies.hidden) {
      text += fmt::format("  {} {}\n", copies.used != nullptr ? "hides" : "found", module_copy_text(copy, settings));
    }
    for (const ModuleDependency& dependency : copies.unmet) {
      text += fmt::format("  unmet dependency: {}\n", dependency.complaint());
    }
  }
  return text;
}

Value explain_modules_as_data(const Environment& environment) {
  return array_from(module_copies(environment),
                    [&](const ModuleCopies& copies) { return module_copies_data(copies, environment.settings()); });
}

}  // namespace bunraku
