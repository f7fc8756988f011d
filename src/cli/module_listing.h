#pragma once

#include <string>
#include <vector>

#include "environment/environment.h"

namespace bunraku::cli {

struct ModuleRow {
  std::string text;
  std::vector<ModuleRow> children;
};

/// Appends the rows as a tree, in Puppet's form.
void draw_module_rows(std::string& out, const std::vector<ModuleRow>& rows, const std::string& indent);

/// What `module list` prints. It warns of each dependency that is not met.
std::string list_modules(const Environment& environment, bool tree);

}  // namespace bunraku::cli
