#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/resource.h"

namespace bunraku {
class Settings;
}

namespace bunraku::engine {

/// The core type with this name in lower case, or null.
std::unique_ptr<ResourceType> make_native_type(Run& run, std::string_view name);

/// The schedules and the filebucket that every catalog has, unless it declares them itself.
std::vector<CatalogResource> default_resources(const Settings& settings);

/// A type that has nothing to it but its resources.
template <class R>
class PlainType : public ResourceType {
 public:
  using ResourceType::ResourceType;
  std::unique_ptr<Resource> make(CatalogResource declaration) override {
    return std::make_unique<R>(*this, std::move(declaration));
  }
};

// Each is defined beside its type, and listed in native_types.cpp.
using TypeFactory = std::unique_ptr<ResourceType>(Run& run, const TypeSchema& schema);
TypeFactory make_exec_type;
TypeFactory make_file_type;
TypeFactory make_filebucket_type;
TypeFactory make_group_type;
TypeFactory make_notify_type;
TypeFactory make_package_type;
TypeFactory make_resources_type;
TypeFactory make_schedule_type;
TypeFactory make_service_type;
TypeFactory make_tidy_type;
TypeFactory make_user_type;

}  // namespace bunraku::engine
