#include "engine/types/native_types.h"

#include "engine/run.h"
#include "environment/settings.h"

namespace bunraku::engine {
namespace {

constexpr std::pair<const TypeFactory*, std::string_view> kNativeTypes[] = {
#define BUNRAKU_TYPE(factory, name) {&(factory), name},
#include "engine/types/types.inc"
#undef BUNRAKU_TYPE
};

constexpr ProviderRow kNativeProviders[] = {
#define BUNRAKU_PROVIDER(factory, ...) {&(factory), __VA_ARGS__},
#include "engine/types/providers.inc"
#undef BUNRAKU_PROVIDER
};

}  // namespace

constexpr ProviderFactory kPlainProvider = make_provider<NativeProvider>;

std::unique_ptr<ResourceType> make_native_type(Run& run, std::string_view name) {
  const TypeSchema* schema = find_core_schema(name);
  for (const auto& [make, type] : kNativeTypes) {
    if (type == name && (run.host().target != Host::Target::Windows || schema->core->container))
      return (*make)(run, *schema);
  }
  return schema != nullptr ? make_type<Resource>(run, *schema) : nullptr;
}

std::vector<const ProviderRow*> native_providers(std::string_view type) {
  std::vector<const ProviderRow*> rows;
  for (const ProviderRow& row : kNativeProviders) {
    if (row.type == type) rows.push_back(&row);
  }
  return rows;
}

std::vector<CatalogResource> default_resources(const Settings& settings) {
  std::vector<CatalogResource> resources;
  const auto add_schedule = [&](std::string_view name, std::string_view period, int64_t repeat) {
    resources.push_back({.type = Symbol("Schedule"), .title = std::string(name)});
    resources.back().set(Symbol("period"), Value::string(period));
    resources.back().set(Symbol("repeat"), Value::integer(repeat));
  };
  if (settings.boolean("default_schedules")) {
    add_schedule("puppet", "hourly", 2);
    for (const std::string_view period : {"hourly", "daily", "weekly", "monthly", "never"})
      add_schedule(period, period, 1);
  }
  resources.push_back({.type = Symbol("Filebucket"), .title = "puppet"});
  return resources;
}

}  // namespace bunraku::engine
