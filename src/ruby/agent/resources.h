#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/extensions.h"
#include "engine/resource.h"
#include "ruby/agent/providers.h"
#include "ruby/agent/schemas.h"
#include "support/string_map.h"

namespace bunraku::ruby {

/// A type that is written in Ruby, as the engine sees it. Each of its resources forwards to a
/// Bunraku::Agent::ResourceAdapter, which holds the Ruby instance.
class RubyType final : public engine::ResourceType {
 public:
  RubyType(engine::Run& run, std::unique_ptr<RubySchema> schema)
      : ResourceType(run, *schema), ruby_schema_(std::move(schema)) {}

  std::unique_ptr<engine::Resource> make(CatalogResource declaration) override {
    return wrap(std::move(declaration), {});
  }
  std::vector<engine::Resource*> instances() override;
  bool is_for_devices() override;

  /// `adapter` is undef unless Ruby has made and configured the instance itself.
  std::unique_ptr<engine::Resource> wrap(CatalogResource declaration, Value adapter);
  const RubySchema& ruby_schema() const { return *ruby_schema_; }
  /// The provider that the resource with this adapter uses now, or null.
  RubyProvider* provider_of(const Value& adapter);

 private:
  std::unique_ptr<RubySchema> ruby_schema_;
  StringMap<std::unique_ptr<RubyProvider>> providers_;
  std::optional<bool> for_devices_;
};

/// What Ruby has added to the class of a native type. Each call forwards to a Bunraku::Agent::AdditionsAdapter.
class RubyAdditions final : public engine::TypeAdditions {
 public:
  void check(engine::Resource& resource) override;
  void add_relationships(engine::Resource& resource, std::vector<Relationship>& relationships) override;
  void add_properties(engine::Resource& resource, engine::CurrentState& state) override;
};

}  // namespace bunraku::ruby
