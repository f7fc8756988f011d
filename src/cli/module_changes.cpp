#include "cli/module_changes.h"

#include <algorithm>

#include "cli/deploy_report.h"
#include "cli/module_listing.h"
#include "deploy/module_tool.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

/// Each module appears once, below the first that needs it.
ModuleRow changed_module_row(const ChangedModule& module, const std::vector<ChangedModule>& all, StringSet& shown) {
  check_stack();
  const Release& release = module.release;
  const bool upgraded = !module.previous.empty() && module.previous != release.version;
  ModuleRow row{fmt::format("{} ({}v{})", release.title, upgraded ? fmt::format("v{} -> ", module.previous) : "",
                            release.version)};
  if (module.directory != all[0].directory) row.text += fmt::format(" [{}]", module.directory);
  shown.insert(release.title);
  for (const ReleaseDependency& dependency : release.dependencies) {
    for (const ChangedModule& other : all) {
      if (!equals_ignoring_case(other.release.title, dependency.title) || shown.contains(other.release.title)) continue;
      row.children.push_back(changed_module_row(other, all, shown));
    }
  }
  std::sort(row.children.begin(), row.children.end(), [](const auto& a, const auto& b) { return a.text < b.text; });
  return row;
}

}  // namespace

int change_modules(const Invocation& invocation, std::string_view action) {
  if (invocation.words.size() != 1) throw invocation.usage_error(fmt::format("'module {}' takes one name", action));
  log::options().notices_to_stdout = true;
  const ModuleRequest request{
      invocation.words[0],     invocation.value("version").value_or(""), invocation.value("target-dir").value_or(""),
      invocation.has("force"), invocation.has("ignore-dependencies"),    invocation.has("ignore-changes")};
  const Environment environment(invocation.settings);
  Sources sources(invocation.settings);
  apply_cache_flag(invocation, sources);
  if (action == "uninstall") {
    const ChangedModule removed = uninstall_module(sources, environment, request);
    const std::string& version = removed.release.version;
    print_line(fmt::format("Removed '{}'{} from {}", removed.release.title,
                           version.empty() ? "" : " (v" + version + ")", removed.directory));
    return 0;
  }
  const std::vector<ChangedModule> changed =
      (action == "install" ? install_module : upgrade_module)(sources, environment, request);
  if (changed.empty()) return 0;
  StringSet shown;
  std::vector<ModuleRow> rows;
  for (const ChangedModule& module : changed) {
    if (!shown.contains(module.release.title)) rows.push_back(changed_module_row(module, changed, shown));
  }
  std::string text = changed[0].directory + "\n";
  draw_module_rows(text, rows, "");
  print(text);
  return 0;
}

}  // namespace bunraku::cli
