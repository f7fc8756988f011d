#pragma once

#include <memory>

#include "engine/resource.h"
#include "ruby/agent/providers.h"
#include "ruby/agent/schemas.h"
#include "support/string_map.h"

namespace bunraku::ruby {

/// A type that is written in Ruby, as the engine sees it. Each of its resources forwards to a
/// Bunraku::Agent::Driver, which holds the Ruby instance.
class RubyType final : public engine::ResourceType {
 public:
  RubyType(engine::Run& run, std::unique_ptr<RubySchema> schema)
      : ResourceType(run, *schema), ruby_schema_(std::move(schema)) {}

  std::unique_ptr<engine::Resource> make(CatalogResource declaration) override;
  std::vector<engine::Resource*> instances() override;
  bool is_native() const override { return false; }

  /// For an instance that Ruby has made and configured itself.
  std::unique_ptr<engine::Resource> wrap(CatalogResource declaration, Value driver);
  const RubySchema& ruby_schema() const { return *ruby_schema_; }
  /// The provider that the resource with this driver uses now, or null.
  RubyProvider* provider_of(const Value& driver);

 private:
  std::unique_ptr<RubySchema> ruby_schema_;
  StringMap<std::unique_ptr<RubyProvider>> providers_;
};

}  // namespace bunraku::ruby
