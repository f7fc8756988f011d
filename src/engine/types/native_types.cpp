#include "engine/types/native_types.h"

#include "environment/settings.h"

namespace bunraku::engine {
namespace {

class ContainerType final : public PlainType<Resource> {
 public:
  using PlainType::PlainType;
  bool is_container() const override { return true; }
};

std::unique_ptr<ResourceType> make_container_type(Run& run, const TypeSchema& schema) {
  return std::make_unique<ContainerType>(run, schema);
}

std::unique_ptr<ResourceType> make_inert_type(Run& run, const TypeSchema& schema) {
  return std::make_unique<PlainType<Resource>>(run, schema);
}

struct NativeType {
  std::string_view name;
  TypeFactory* make;
};

constexpr NativeType kNativeTypes[] = {
    {"component", make_container_type}, {"exec", make_exec_type},
    {"file", make_file_type},           {"filebucket", make_filebucket_type},
    {"group", make_group_type},         {"notify", make_notify_type},
    {"package", make_package_type},     {"resources", make_resources_type},
    {"schedule", make_schedule_type},   {"service", make_service_type},
    {"stage", make_container_type},     {"tidy", make_tidy_type},
    {"user", make_user_type},           {"whit", make_inert_type},
};

}  // namespace

std::unique_ptr<ResourceType> make_native_type(Run& run, std::string_view name) {
  for (const NativeType& type : kNativeTypes) {
    if (type.name == name) return type.make(run, *find_core_schema(name));
  }
  return nullptr;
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
