#include "environment/dependencies.h"

#include "support/error.h"
#include "support/text.h"
#include "value/semver.h"

namespace bunraku {
namespace {

const Module* module_by_full_name(const Environment& environment, const std::string& name) {
  const Module* usual = environment.find_module(name.substr(name.find('-') + 1));
  if (usual != nullptr && full_module_name(*usual) == name) return usual;
  for (const Module* module : environment.modules()) {
    if (full_module_name(*module) == name) return module;
  }
  return nullptr;
}

ModuleDependency::State requirement_state(const std::string& requirement, const Module& module) {
  using enum ModuleDependency::State;
  const std::optional<SemanticVersion> version = SemanticVersion::parse(module.version());
  if (!version) return NotSemantic;
  try {
    return SemVerRange::parse(requirement).as<SemVerRange>().includes(*version) ? Met : WrongVersion;
  } catch (const Error&) {
    return NotSemantic;
  }
}

}  // namespace

std::string ModuleDependency::complaint() const {
  std::string problem = module != nullptr ? "the version here is " + module->version() : "it is not installed";
  if (state == State::NotSemantic) problem += ", and the two cannot be compared";
  return fmt::format("needs {} {}, but {}", name, requirement, problem);
}

std::string full_module_name(const Module& module) {
  return replace_all(module.metadata().get("name").string_or(module.name()), "/", "-");
}

std::vector<ModuleDependency> module_dependencies(const Environment& environment, const Module& module) {
  std::vector<ModuleDependency> dependencies;
  for (const Value& entry : module.metadata().get("dependencies").array_or_empty()) {
    ModuleDependency dependency{replace_all(entry.get("name").string_or(), "/", "-"),
                                entry.get("version_requirement").string_or(">= 0.0.0")};
    if (dependency.name.empty()) continue;
    dependency.module = module_by_full_name(environment, dependency.name);
    if (dependency.module != nullptr) dependency.state = requirement_state(dependency.requirement, *dependency.module);
    dependencies.push_back(std::move(dependency));
  }
  return dependencies;
}

}  // namespace bunraku
