#pragma once

#include <string>
#include <vector>

#include "environment/environment.h"

namespace bunraku {

struct ModuleRow {
  std::string text;
  std::vector<ModuleRow> children;
};

/// Appends the rows as a tree, in Puppet's form.
void draw_module_rows(std::string& out, const std::vector<ModuleRow>& rows, const std::string& indent);

/// What `module list` prints. It warns of each dependency that is not met.
std::string list_modules(const Environment& environment, bool tree);
/// For `module list --explain`: each module's version and path, the copies that it hides, and what it lacks.
std::string explain_modules(const Environment& environment);
/// The same as data.
Value explain_modules_as_data(const Environment& environment);

/// Whether `module` is in a directory of `vendormoduledir`.
bool is_vendored(const Module& module, const Settings& settings);

}  // namespace bunraku
