#include <algorithm>

#include "cli/command.h"
#include "cli/module_changes.h"
#include "cli/module_explanation.h"
#include "environment/dependencies.h"
#include "support/files.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kModuleFlags[] = {
    {"tree", "", "list: show each module above those that it depends on"},
    {"explain", "", "list: show which copy of each module is used, which it hides, and what it lacks"},
    {"json", "", "list: the same as --explain, as JSON"},
    {"version", "RANGE", "Only this version, or one of these", 'v'},
    {"target-dir", "FOLDER", "install: here, and not in the first folder of the module path", 'i'},
    {"ignore-dependencies", "", "install, upgrade: only the module itself"},
    {"ignore-changes", "", "upgrade, uninstall: discard local edits", 'c'},
    {"force", "", "Overrule every check, and ignore dependencies", 'f'},
    {"cachedir", "FOLDER", "Keep archives here"},
};

/// Every copy on the module path, folder by folder, with what is wrong between them.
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

  std::string folder_text(const std::string& folder, bool tree) {
    std::vector<Module> modules = modules_in(folder);
    std::string text = folder + (modules.empty() ? " (no modules installed)\n" : "\n");
    const auto rank = [&](const Module& module) {
      const std::string name = full_module_name(module);
      return std::pair(tree ? dependents_[name] : 0, name);
    };
    std::sort(modules.begin(), modules.end(), [&](const Module& a, const Module& b) { return rank(a) < rank(b); });
    std::vector<ModuleRow> rows;
    shown_.clear();
    for (const Module& module : modules) {
      if (tree) {
        add_branch(rows, module, folder, false);
      } else {
        rows.push_back({label(module, folder, invalid_.contains(full_module_name(module)))});
      }
    }
    draw_module_rows(text, rows, "");
    return text;
  }

 private:
  using State = ModuleDependency::State;

  static std::string label(const Module& module, std::string_view folder, bool invalid) {
    std::string text =
        fmt::format("{} ({})", full_module_name(module), module.version().empty() ? "???" : "v" + module.version());
    if (parent_path(module.path()) != folder) text += fmt::format(" [{}]", parent_path(module.path()));
    return invalid ? text + "  invalid" : text;
  }

  /// A module appears once in a folder's tree, which also ends any cycle.
  void add_branch(std::vector<ModuleRow>& rows, const Module& module, const std::string& folder, bool invalid) {
    check_stack();
    if (!shown_.insert(full_module_name(module)).second) return;
    ModuleRow row{label(module, folder, invalid)};
    const std::vector<ModuleDependency> dependencies = module_dependencies(environment_, module);
    for (const ModuleDependency& missing : dependencies) {
      if (missing.module != nullptr) continue;
      const bool exact = !missing.requirement.empty() && is_digit(missing.requirement[0]);
      row.children.push_back(
          {fmt::format("UNMET DEPENDENCY {} ({}{})", missing.name, exact ? "v" : "", missing.requirement)});
    }
    for (const ModuleDependency& found : dependencies) {
      if (found.module != nullptr) add_branch(row.children, *found.module, folder, found.state == State::WrongVersion);
    }
    rows.push_back(std::move(row));
  }

  const Environment& environment_;
  StringMap<int> dependents_;
  StringSet invalid_;
  StringSet shown_;
};

int run_module(Invocation& invocation) {
  const std::string action = invocation.take_action({"list", "install", "upgrade", "uninstall"});
  if (action != "list") return change_modules(invocation, action);
  if (!invocation.words.empty()) throw invocation.usage_error("'module list' takes no arguments");
  const Environment environment(invocation.settings);
  if (invocation.has("json") || invocation.has("explain")) {
    print(invocation.has("json") ? to_json(explain_modules_as_data(environment)) + "\n" : explain_modules(environment));
    return 0;
  }
  ModuleListing listing(environment);
  for (const std::string& folder : environment.module_path()) {
    if (is_directory(folder)) print(listing.folder_text(folder, invocation.has("tree")));
  }
  return 0;
}

}  // namespace

constexpr Command kModuleCommand{
    .name = "module",
    .summary = "List, install, upgrade and remove the modules of an environment",
    .usage =
        "module list [--tree | --explain | --json]\n"
        "module install NAME|ARCHIVE [--version RANGE]\n"
        "module upgrade NAME [--version RANGE]\n"
        "module uninstall NAME",
    .example = "module list --environment staging\nmodule install puppetlabs-apache",
    .flags = kModuleFlags,
    .run = run_module,
};

}  // namespace bunraku::cli
