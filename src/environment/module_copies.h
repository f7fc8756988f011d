#pragma once

#include <string>
#include <vector>

#include "environment/dependencies.h"

namespace bunraku {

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

/// Sorted by name.
std::vector<ModuleCopies> module_copies(const Environment& environment);

/// Whether it is one of the modules that come with the program.
bool is_vendored(const Module& module, const Settings& settings);

}  // namespace bunraku
