#include "pipeline/resource_state.h"

#include <algorithm>

#include "engine/signals.h"
#include "engine/transaction.h"

namespace bunraku {
namespace {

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

Value state_of(engine::Resource& resource, const std::vector<std::string>& parameters, bool only_managed) {
  std::vector<CatalogParameter> shown;
  const engine::CurrentState current = resource.read();
  for (const auto& property : current.properties) {
    if (property->name() == "ensure" || (current.present && (!only_managed || property->managed())))
      shown.push_back({property->name(), property->current()});
  }
  if (const engine::Provider* provider = resource.provider())
    shown.push_back({Symbol("provider"), Value::string(provider->name())});
  for (const std::string& name : parameters) shown.push_back({Symbol(name), resource.get(name)});
  std::ranges::sort(shown, {}, [](const auto& entry) { return std::pair(entry.name != "ensure", entry.name.view()); });
  Hash state;
  for (const auto& [name, value] : shown) {
    if (is_worth_showing(name, value)) state.set(name.view(), value);
  }
  return Value::hash(std::move(state));
}

}  // namespace

Hash read_state(engine::Resource& resource, const std::vector<std::string>& parameters) {
  resource.set("audit", Value::string("all"));
  prepare_provider(resource);
  return Hash().set(resource.title(), state_of(resource, parameters, false));
}

Hash read_states(engine::ResourceType& type, const std::vector<std::string>& parameters) {
  std::vector<engine::Resource*> resources = type.instances();
  std::ranges::stable_sort(resources, {}, &engine::Resource::title);
  for (engine::Resource* resource : resources) resource->set("audit", Value::string("all"));
  Hash states;
  for (engine::Resource* resource : resources) states.set(resource->title(), state_of(*resource, parameters, false));
  return states;
}

bool change_resource(engine::Run& run, CatalogResource declaration) {
  Catalog catalog;
  catalog.add(std::move(declaration));
  run.load(std::move(catalog));
  engine::State state;
  engine::Report report;
  const engine::GracefulStop graceful_stop;
  engine::apply_resources(run, state, report);
  return std::ranges::none_of(report.statuses, &engine::ResourceStatus::failed);
}

Hash read_changed_state(engine::Resource& resource, const engine::ResourceType& type,
                        const std::vector<std::string>& parameters) {
  if (type.schema().is_property(Symbol("ensure"))) resource.set("audit", Value::string("ensure"));
  prepare_provider(resource);
  return Hash().set(resource.title(), state_of(resource, parameters, true));
}

}  // namespace bunraku
