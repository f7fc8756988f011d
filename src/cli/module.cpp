#include "cli/command.h"
#include "cli/module_changes.h"
#include "cli/module_explanation.h"
#include "cli/module_listing.h"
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
