#pragma once

#include <string>
#include <vector>

#include "environment/environment.h"

namespace bunraku {

/// One entry of `dependencies` in a module's metadata, and how the environment meets it.
struct ModuleDependency {
  enum class State : uint8_t { Met, Missing, WrongVersion, NotSemantic };

  std::string name;  ///< As on the Forge: "puppetlabs-stdlib".
  std::string requirement;
  const Module* module = nullptr;  ///< Null if it is missing.
  State state = State::Missing;

  /// For one that is not met: "needs NAME REQUIREMENT, but ...".
  std::string complaint() const;
};

/// "author-name" from the metadata, or else the name of the module's directory.
std::string full_module_name(const Module& module);

std::vector<ModuleDependency> module_dependencies(const Environment& environment, const Module& module);

}  // namespace bunraku
