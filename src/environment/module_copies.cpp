#include "environment/module_copies.h"

#include <map>

#include "support/error.h"
#include "support/files.h"

namespace bunraku {
namespace {

void find_used_copy(const Environment& environment, ModuleCopies& copies) {
  try {
    copies.used = environment.find_module(copies.name);
    if (copies.used == nullptr) {
      copies.problem = "the first copy has faulty metadata";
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

}  // namespace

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

bool is_vendored(const Module& module, const Settings& settings) {
  const std::string directory = settings.string("vendormoduledir");
  return !directory.empty() && parent_path(module.path()) == absolute_path(directory);
}

}  // namespace bunraku
