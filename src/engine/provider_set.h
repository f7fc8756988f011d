#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/resource.h"

namespace bunraku::engine {

/// A provider that is suitable once all of its commands are in the search path.
class CommandProvider : public Provider {
 public:
  CommandProvider(std::string_view name, std::vector<std::string> commands)
      : Provider(Symbol(name)), commands_(std::move(commands)) {}

  bool suitable() override;

 private:
  std::vector<std::string> commands_;  ///< Those not found yet.
};

/// A native type whose resources have providers: its own, and those that modules add.
class TypeWithProviders : public ResourceType {
 public:
  using ResourceType::ResourceType;

  /// Null if there is none of that name.
  Provider* find_provider(std::string_view name);
  /// Null while none is suitable. Once found, it stays.
  Provider* default_provider();

 protected:
  Provider& add_provider(std::unique_ptr<Provider> provider);
  /// Names, between spaces, that Puppet knows and we do not implement. A resource that asks for one fails alone.
  void add_foreign_providers(std::string_view names);
  /// Makes one the default without asking the modules.
  void fix_default_provider(Provider& provider) { default_ = &provider; }

 private:
  std::vector<std::unique_ptr<Provider>> providers_;
  std::string_view foreign_;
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

 protected:
  /// Null unless the provider is a module's.
  ModuleProvider* module_provider() const { return dynamic_cast<ModuleProvider*>(provider_); }

 private:
  TypeWithProviders& provided_type() const { return static_cast<TypeWithProviders&>(type()); }

  Provider* provider_ = nullptr;
};

}  // namespace bunraku::engine
