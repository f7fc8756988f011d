#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/provider_set.h"

namespace bunraku {
class Settings;
}

namespace bunraku::engine {

/// The core type with this name in lower case, or null.
std::unique_ptr<ResourceType> make_native_type(Run& run, std::string_view name);

/// The schedules and the filebucket that every catalog has, unless it declares them itself.
std::vector<CatalogResource> default_resources(const Settings& settings);

// To add a type, define `constexpr TypeFactory kNameType = make_type<...>` in a file of its own, and list it in
// types.inc. A provider is added likewise, with `make_provider` and providers.inc.
using TypeFactory = std::unique_ptr<ResourceType> (*)(Run&, const TypeSchema&);

/// A `Base` whose resources are of the class `R`.
template <class R, class Base = ResourceType>
std::unique_ptr<ResourceType> make_type(Run& run, const TypeSchema& schema) {
  struct Type final : Base {
    using Base::Base;
    std::unique_ptr<Resource> make(CatalogResource declaration) override {
      return std::make_unique<R>(*this, std::move(declaration));
    }
  };
  return std::make_unique<Type>(run, schema);
}

template <class P>
std::unique_ptr<NativeProvider> make_provider(Run& run, const ProviderRow& row) {
  return std::make_unique<P>(run, row);
}

#define BUNRAKU_TYPE(factory, name) extern const TypeFactory factory;
#include "engine/types/types.inc"
#undef BUNRAKU_TYPE
#define BUNRAKU_PROVIDER(factory, ...) extern const ProviderFactory factory;
#include "engine/types/providers.inc"
#undef BUNRAKU_PROVIDER

}  // namespace bunraku::engine
