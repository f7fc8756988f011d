#include <algorithm>

#include "catalog/former_types.h"
#include "cli/command.h"
#include "engine/signals.h"
#include "engine/transaction.h"
#include "pipeline/apply.h"
#include "pipeline/run_turn.h"
#include "support/text.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kResourceFlags[] = {
    {"param", "NAME", "Show this parameter too; may be repeated", 'p'},
    {"to_yaml", "", "Print YAML that create_resources can take", 'y'},
    {"types", "", "List the resource types", 't'},
    {"fail", "", "Exit with 1 if the change fails", 'f'},
};

CatalogResource declaration_from(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.words;
  CatalogResource declaration{.type = Symbol(capitalize_segments(words[0])), .title = words[1]};
  for (const std::string& word : std::span(words).subspan(2)) {
    const size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == word.size()) {
      throw invocation.usage_error(fmt::format("expected ATTRIBUTE=VALUE, got '{}'", word));
    }
    declaration.set(Symbol(word.substr(0, equals)), Value::string(word.substr(equals + 1)));
  }
  return declaration;
}

/// Some providers know of a resource only through `prefetch`.
void prepare_provider(engine::Resource& resource) {
  if (!resource.suitable()) throw Error("no-provider", "no provider of {} works on this machine", resource.reference());
  if (engine::Provider* provider = resource.provider(); provider != nullptr && provider->prefetches())
    provider->prefetch({&resource});
}

bool is_worth_showing(Symbol name, const Value& value) {
  if (value.is_array()) return !value.as_array().empty();
  if (name == "target" && value == "notlink") return false;
  return !value.is_undef() && value != "" && (value != "absent" || name == "ensure");
}

/// What the machine has now: `ensure` first, and the rest by name.
Hash state_of(engine::Resource& resource, const Invocation& invocation) {
  const bool only_managed = invocation.words.size() > 2;
  std::vector<CatalogParameter> shown;
  const engine::CurrentState reading = resource.read();
  for (const auto& property : reading.properties) {
    if (property->name() == "ensure" || (reading.present && (!only_managed || property->managed())))
      shown.push_back({property->name(), property->current()});
  }
  if (const engine::Provider* provider = resource.provider())
    shown.push_back({Symbol("provider"), Value::string(provider->name())});
  for (const std::string& name : invocation.values("param")) shown.push_back({Symbol(name), resource.get(name)});
  const auto order = [](const CatalogParameter& entry) { return std::pair(entry.name != "ensure", entry.name.view()); };
  std::sort(shown.begin(), shown.end(), [&](const auto& a, const auto& b) { return order(a) < order(b); });
  Hash state;
  for (const auto& [name, value] : shown) {
    if (is_worth_showing(name, value)) state.set(name.view(), value);
  }
  return state;
}

std::string as_manifest(std::string_view type, const Value& title, const Hash& state) {
  size_t width = 0;
  for (const auto& entry : state) width = std::max(width, entry.key.as_string().size());
  std::string text = fmt::format("{} {{ {}:\n", type, engine::event_text(title));
  for (const auto& [name, value] : state)
    text += fmt::format("  {:{}} => {},\n", name.as_string(), width, engine::event_text(value));
  return text + "}\n";
}

void print_states(const Invocation& invocation, const std::vector<engine::Resource*>& resources) {
  const std::string type = ascii_lower(invocation.words[0]);
  Hash states;
  for (engine::Resource* resource : resources)
    states.set(resource->title(), Value::hash(state_of(*resource, invocation)));
  if (invocation.has("to_yaml")) {
    print(to_yaml(Value::hash(Hash().set(type, Value::hash(std::move(states))))));
    return;
  }
  for (const auto& [title, state] : states) print(as_manifest(type, title, state.as_hash()));
}

/// Applies one resource, leaving no report and no state behind. False if it failed.
bool change_resource(engine::Run& run, CatalogResource declaration) {
  Catalog catalog;
  catalog.add(std::move(declaration));
  run.load(std::move(catalog));
  engine::State state;
  engine::Report report;
  const engine::GracefulStop graceful_stop;
  engine::apply_resources(run, state, report);
  return std::none_of(report.statuses.begin(), report.statuses.end(), [](const auto& status) { return status.failed; });
}

std::vector<engine::Resource*> list_resources(const Invocation& invocation, engine::ResourceType& type) {
  if (type.schema().name == "file") throw invocation.usage_error("files cannot be listed: name one");
  std::vector<engine::Resource*> resources = type.instances();
  std::stable_sort(resources.begin(), resources.end(),
                   [](const auto* a, const auto* b) { return a->title() < b->title(); });
  return resources;
}

int run_resource(Invocation& invocation) {
  engine::claim_stop_signals();
  NodeContext context(invocation.settings, {.code = "", .classify = false});
  if (invocation.has("types")) {
    print_line(join(context.resource_type_names(), "\n"));
    return 0;
  }
  const std::vector<std::string>& words = invocation.words;
  if (words.empty()) throw invocation.usage_error("name a resource type");
  LocalRun local(context);
  engine::Run& run = local.run();
  engine::ResourceType* type = run.find_type(words[0]);
  if (type == nullptr) {
    Error unknown("unknown-resource-type", "Could not find type {}", words[0]);
    throw_if_former_core_type(unknown, words[0]);
    throw unknown.suggest(words[0], context.resource_type_names());
  }

  if (words.size() > 2) {
    const RunTurn turn = RunTurn::wait(invocation.settings);
    const bool succeeded = change_resource(run, declaration_from(invocation));
    engine::Resource* resource = run.find(words[0], words[1]);
    if (type->schema().is_property(Symbol("ensure"))) resource->set("audit", Value::string("ensure"));
    prepare_provider(*resource);
    print_states(invocation, {resource});
    return finish(!succeeded && invocation.has("fail") ? 1 : 0);
  }
  run.load({});
  const auto resources =
      words.size() == 1 ? list_resources(invocation, *type) : std::vector{&run.create(declaration_from(invocation))};
  for (engine::Resource* resource : resources) resource->set("audit", Value::string("all"));
  if (words.size() == 2) prepare_provider(*resources.front());
  print_states(invocation, resources);
  return finish(0);
}

}  // namespace

constexpr Command kResourceCommand{
    .name = "resource",
    .summary = "Show this machine's resources as Puppet code, or change one",
    .usage = "resource TYPE [TITLE [ATTRIBUTE=VALUE...]] [--to_yaml]\nresource --types",
    .example = "resource user root\nresource service ssh ensure=running enable=true",
    .flags = kResourceFlags,
    .run = run_resource,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
