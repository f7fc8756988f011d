
#include "cli/command.h"
#include "deploy/module_deploy.h"
#include "deploy/release.h"
#include "support/ranges.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kDeployFlags[] = {
    {"resolve", "", "Add the dependencies that metadata.json names"},
    {"update", "[MODULE]", "Move the named modules, or all, as far as the Puppetfile allows"},
    {"force", "", "Discard local edits, and directories that the Puppetfile does not name"},
    {"puppetfile", "FILE", "Deploy this file, in its own directory"},
    {"moduledir", "DIRECTORY", "Where modules go unless the Puppetfile says (default: modules)"},
    {"cachedir", "DIRECTORY", "Keep repositories and archives here"},
    {"json", "", "Print each module and what became of it, as JSON"},
};

std::optional<std::vector<std::string>> modules_to_update(const Invocation& invocation) {
  if (!invocation.has("update")) {
    if (!invocation.words.empty()) throw invocation.usage_error("only --update takes the names of modules");
    return std::nullopt;
  }
  std::vector<std::string> names = invocation.values("update");
  names.insert(names.end(), invocation.words.begin(), invocation.words.end());
  std::erase(names, "");
  return strings_of(names, short_module_name);
}

std::string deploy_json(const PuppetfileOutcome& outcome) {
  Array modules;
  for (const ModuleOutcome& module : outcome.modules) {
    Hash entry{{"name", Value::string(module.pin.name)},
               {"action", Value::string(module.action_name())},
               {"path", Value::string(module.path)}};
    const Value pin = locked_module_data(module.pin);
    for (const auto& [key, value] : pin.as_hash()) entry.set(key, value);
    modules.push_back(Value::hash(std::move(entry)));
  }
  return to_json(Value::hash(
      {{"modules", Value::array(std::move(modules))}, {"lock_written", Value::boolean(outcome.lock_written)}}));
}

std::string deploy_summary(const PuppetfileOutcome& outcome) {
  std::string text;
  size_t unchanged = 0;
  for (const ModuleOutcome& module : outcome.modules) {
    if (module.changed()) text += module.describe() + "\n";
    unchanged += module.changed() ? 0 : 1;
  }
  text += fmt::format("{} changed, {} unchanged", outcome.modules.size() - unchanged, unchanged);
  return outcome.lock_written ? fmt::format("{}; wrote {}", text, kLockFileName) : text;
}

int run_deploy(Invocation& invocation) {
  const std::string path = absolute_path(invocation.value("puppetfile").value_or("Puppetfile"));
  PuppetfileTask task{
      .source = {path, std::string(parent_path(path)), invocation.value("moduledir").value_or("modules")},
      .options = {.pinning = {.resolve = invocation.has("resolve"), .update = modules_to_update(invocation)},
                  .force = invocation.has("force"),
                  .lock = LockUse::Create}};
  if (!is_file(path)) {
    throw Error("puppetfile-missing", "there is no {} in {}", base_name(path), parent_path(path))
        .note("write one there, with lines such as: mod 'puppetlabs/stdlib', '9.6.0'");
  }
  Sources sources(invocation.settings);
  sources.choose_cache(invocation.value("cachedir"));
  if (invocation.has("update")) sources.freshness = Sources::Freshness::Required;
  const PuppetfileOutcome outcome = deploy_puppetfile(sources, std::move(task));
  print_line(invocation.has("json") ? deploy_json(outcome) : deploy_summary(outcome));
  return finish(0);
}

}  // namespace

constexpr Command kDeployCommand{
    .name = "deploy",
    .summary = "Install the modules of a Puppetfile, and lock their versions",
    .usage = "deploy [--resolve] [--force]\ndeploy --update [MODULE...]",
    .example = "deploy --resolve\ndeploy --update stdlib",
    .flags = kDeployFlags,
    .run = run_deploy,
};

}  // namespace bunraku::cli
