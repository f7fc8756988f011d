#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/resource.h"

namespace bunraku::engine {

class NativeProvider;
struct ProviderRow;
using ProviderFactory = std::unique_ptr<NativeProvider> (*)(Run&, const ProviderRow&);

/// One line of types/providers.inc.
struct ProviderRow {
  const ProviderFactory* make;
  std::string_view type;
  std::string_view name;
  std::string_view doc;  ///< Empty for one that manifests do not name.
  Words commands;
  Words features;
};

/// Before a provider's name, it asks for the native one even if a module has one of that name.
inline constexpr std::string_view kNativeProviderPrefix = "native:";

/// The providers of a core type, by its name in lower case.
std::vector<const ProviderRow*> native_providers(std::string_view type);

/// One of our own providers. It is suitable once all of its commands are in the search path.
class NativeProvider : public Provider {
 public:
  NativeProvider(Run& run, const ProviderRow& row)
      : Provider(Symbol(row.name)), run_(run), features_(row.features), commands_(row.commands) {}

  bool suitable() override;
  std::string why_unsuitable() override;
  bool has_feature(std::string_view feature) override { return has_word(features_, feature); }

 protected:
  Run& run_;

 private:
  Words features_;
  Words commands_;  ///< Those not found yet.
};

/// A native type whose resources have providers: its own, and those that modules add.
class TypeWithProviders : public ResourceType {
 public:
  TypeWithProviders(Run& run, const TypeSchema& schema);

  /// Null if there is none of that name. As in Puppet, a module's takes the place of a native one of the same name.
  Provider* find_provider(std::string_view name);
  NativeProvider* find_native_provider(std::string_view name) const;
  /// The one that the type's table names, or else the suitable one with the highest rank, the first among equals.
  /// Null while none is suitable. Once found, it stays.
  Provider* default_provider();
  /// The first in providers.inc, suitable or not.
  Provider& first_provider() const { return *providers_.front(); }

 protected:
  /// A resource for each distinct name, for `instances`.
  std::vector<Resource*> create_each(const std::vector<std::string>& names);

 private:
  Provider* find_in_modules(std::string_view name, bool search) const;

  std::vector<std::unique_ptr<Provider>> providers_;
  Provider* default_ = nullptr;
};

/// A resource of such a type. An override of `configure` calls this one's.
class ResourceWithProvider : public Resource {
 public:
  ResourceWithProvider(TypeWithProviders& type, CatalogResource declaration) : Resource(type, std::move(declaration)) {}

  void configure() override;
  Value get(std::string_view name) override;
  Provider* provider() override { return provider_; }
  bool suitable() override;
  void flush() override;

  virtual bool has_feature(std::string_view feature) { return provider_ != nullptr && provider_->has_feature(feature); }
  /// Whether the provider has the feature that an attribute needs. As in Puppet, the attribute is otherwise ignored, so
  /// that one manifest suits many systems.
  bool supports(std::string_view attribute);

 protected:
  /// Null unless the provider is a module's.
  ModuleProvider* module_provider() const { return dynamic_cast<ModuleProvider*>(provider_); }
  /// These two are only for a module's provider.
  bool module_has(std::string_view method) { return module_provider()->responds_to(*this, method); }
  Value ask_module(std::string_view method, const Array& arguments = {}) {
    return module_provider()->call(*this, method, arguments);
  }
  TypeWithProviders& provided_type() const { return static_cast<TypeWithProviders&>(type()); }

 private:
  Provider* provider_ = nullptr;
};

}  // namespace bunraku::engine
