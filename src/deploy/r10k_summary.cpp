#include "deploy/r10k_summary.h"

#include <algorithm>

#include "deploy/git_choice.h"
#include "deploy/git_mirror.h"
#include "support/clock.h"
#include "value/json.h"

namespace bunraku {

Array summarized_modules(const std::string& root) {
  return empty_on_error<Array>(
      [&] { return parse_json(read_file(join_path(root, kR10kSummaryName))).get("module_deploys").array_or_empty(); });
}

bool was_fetched_by_r10k(const Array& summarized, std::string_view name) {
  return std::ranges::any_of(summarized, [&](const Value& entry) {
    return entry.get("name").string_or() == name && entry.get("version").string_or() != kR10kLocalVersion;
  });
}

Array summarize_modules(const Sources& sources, const BranchEnvironment& environment, const ModuleDeploy& deploy) {
  StringMap<LockedModule> pins;
  for (const ModuleOutcome& outcome : deploy.outcomes()) pins[outcome.pin.name] = outcome.pin;
  Array modules;
  for (const DeclaredModule& module : deploy.puppetfile().modules) {
    const LockedModule& pin = pins[module.name];
    std::string version(module.source == DeclaredModule::Source::Local ? kR10kLocalVersion : pin.version);
    if (!module.url.empty()) {
      version = GitChoice(sources, module, environment.branch, "")
                    .cached_ref(GitMirror(sources, module.url, environment.path()));
    }
    modules.push_back(Value::hash({{"name", Value::string(module.name)},
                                   {"version", Value::string(version)},
                                   {"sha", module.url.empty() ? Value() : Value::string(pin.commit)}}));
  }
  return modules;
}

std::string r10k_summary_text(const BranchEnvironment& environment, Array modules, time_t started) {
  return to_pretty_json(Value::hash({{"name", Value::string(environment.name)},
                                     {"signature", Value::string(environment.commit)},
                                     {"started_at", Value::string(ruby_time(started))},
                                     {"finished_at", Value::string(ruby_time(time(nullptr)))},
                                     {"deploy_success", Value::boolean(true)},
                                     {"module_deploys", Value::array(std::move(modules))}})) +
         "\n";
}

}  // namespace bunraku
