#include "environment/module_listing.h"

#include <algorithm>

#include "environment/dependencies.h"
#include "support/files.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Every copy on the module path, directory by directory, with what is wrong between them.
class ModuleListing {
 public:
  /// Warns of each dependency that is not met.
  explicit ModuleListing(const Environment& environment) : environment_(environment) {
    for (const Module* module : environment.modules()) {
      for (const ModuleDependency& dependency : module_dependencies(environment, *module)) {
        ++dependents_[dependency.name];
        if (dependency.state == State::WrongVersion) invalid_.insert(dependency.name);
        if (dependency.state != State::Met) log::warning(full_module_name(*module) + " " + dependency.complaint());
      }
    }
  }

  std::string directory_text(const std::string& directory, bool tree) {
    std::vector<Module> modules = modules_in(directory);
    std::string text = directory + (modules.empty() ? " (no modules installed)\n" : "\n");
    const auto rank = [&](const Module& module) {
      const std::string name = full_module_name(module);
      return std::pair(tree ? dependents_[name] : 0, name);
    };
    std::sort(modules.begin(), modules.end(), [&](const Module& a, const Module& b) { return rank(a) < rank(b); });
    std::vector<ModuleRow> rows;
    shown_.clear();
    for (const Module& module : modules) {
      if (tree) {
        add_branch(rows, module, directory, false);
      } else {
        rows.push_back({label(module, directory, invalid_.contains(full_module_name(module)))});
      }
    }
    draw_module_rows(text, rows, "");
    return text;
  }

 private:
  using State = ModuleDependency::State;

  static std::string label(const Module& module, std::string_view directory, bool invalid) {
    std::string text =
        fmt::format("{} ({})", full_module_name(module), module.version().empty() ? "???" : "v" + module.version());
    if (parent_path(module.path()) != directory) text += fmt::format(" [{}]", parent_path(module.path()));
    return invalid ? text + "  invalid" : text;
  }

  /// A module appears once in a directory's tree, which also ends any cycle.
  void add_branch(std::vector<ModuleRow>& rows, const Module& module, const std::string& directory, bool invalid) {
    check_stack();
    if (!shown_.insert(full_module_name(module)).second) return;
    ModuleRow row{label(module, directory, invalid)};
    const std::vector<ModuleDependency> dependencies = module_dependencies(environment_, module);
    for (const ModuleDependency& missing : dependencies) {
      if (missing.module != nullptr) continue;
      const bool exact = !missing.requirement.empty() && is_digit(missing.requirement[0]);
      row.children.push_back(
          {fmt::format("UNMET DEPENDENCY {} ({}{})", missing.name, exact ? "v" : "", missing.requirement)});
    }
    for (const ModuleDependency& found : dependencies) {
      const bool unsuitable = found.state == State::WrongVersion;
      if (found.module != nullptr) add_branch(row.children, *found.module, directory, unsuitable);
    }
    rows.push_back(std::move(row));
  }

  const Environment& environment_;
  StringMap<int> dependents_;
  StringSet invalid_;
  StringSet shown_;
};

}  // namespace

bool is_vendored(const Module& module, const Settings& settings) {
  return contains(settings.vendor_directories(), parent_path(module.path()));
}

void draw_module_rows(std::string& out, const std::vector<ModuleRow>& rows, const std::string& indent) {
  for (const ModuleRow& row : rows) {
    const bool last = &row == &rows.back();
    out += fmt::format("{}{}─{} {}\n", indent, last ? "└" : "├", row.children.empty() ? "─" : "┬", row.text);
    draw_module_rows(out, row.children, indent + (last ? "  " : "│ "));
  }
}

std::string list_modules(const Environment& environment, bool tree) {
  ModuleListing listing(environment);
  std::string text;
  for (const std::string& directory : environment.module_path()) {
    if (is_directory(directory)) text += listing.directory_text(directory, tree);
  }
  return text;
}

}  // namespace bunraku
