#include "cli/command.h"
#include "deploy/module_tool.h"
#include "environment/module_listing.h"
#include "support/log.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kModuleFlags[] = {
    {"tree", "", "list: show each module above those that it depends on"},
    {"explain", "", "list: show which copy of each module is used, which it hides, and what it lacks"},
    {"json", "", "list: the same as --explain, as JSON"},
    {"version", "RANGE", "Only this version, or one of these", 'v'},
    {"target-dir", "DIRECTORY", "install: here, and not in the first directory of the module path", 'i'},
    {"ignore-dependencies", "", "install, upgrade: only the module itself"},
    {"ignore-changes", "", "upgrade, uninstall: discard local edits", 'c'},
    {"force", "", "Overrule every check, and ignore dependencies", 'f'},
    {"cachedir", "DIRECTORY", "Keep archives here"},
};

int change_modules(const Invocation& invocation, std::string_view action) {
  if (invocation.words.size() != 1) throw invocation.usage_error(fmt::format("'module {}' takes one name", action));
  log::options().notices_to_stdout = true;
  const ModuleRequest request{
      invocation.words[0],     invocation.value("version").value_or(""), invocation.value("target-dir").value_or(""),
      invocation.has("force"), invocation.has("ignore-dependencies"),    invocation.has("ignore-changes")};
  const Environment environment(invocation.settings);
  Sources sources(invocation.settings);
  sources.choose_cache(invocation.value("cachedir"));
  if (action == "uninstall") {
    const ChangedModule removed = uninstall_module(sources, environment, request);
    const std::string& version = removed.release.version;
    print_line(fmt::format("Removed '{}'{} from {}", removed.release.title,
                           version.empty() ? "" : " (v" + version + ")", removed.directory));
    return 0;
  }
  print(draw_changed_modules((action == "install" ? install_module : upgrade_module)(sources, environment, request)));
  return 0;
}

int run_module(Invocation& invocation) {
  const std::string action = invocation.take_action({"list", "install", "upgrade", "uninstall"});
  if (action != "list") return change_modules(invocation, action);
  if (!invocation.words.empty()) throw invocation.usage_error("'module list' takes no arguments");
  const Environment environment(invocation.settings);
  if (invocation.has("json") || invocation.has("explain")) {
    print(invocation.has("json") ? to_json(explain_modules_as_data(environment)) + "\n" : explain_modules(environment));
    return 0;
  }
  print(list_modules(environment, invocation.has("tree")));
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
