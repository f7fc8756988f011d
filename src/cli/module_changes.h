#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace bunraku::cli {

struct ModuleRow {
  std::string text;
  std::vector<ModuleRow> children;
};

/// Appends the rows as a tree, in Puppet's form.
void draw_module_rows(std::string& out, const std::vector<ModuleRow>& rows, const std::string& indent);

/// `module install`, `upgrade` and `uninstall`.
int change_modules(const Invocation& invocation, std::string_view action);

}  // namespace bunraku::cli
