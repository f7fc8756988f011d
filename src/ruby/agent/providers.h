#pragma once

#include <initializer_list>
#include <memory>

#include "engine/provider.h"

namespace bunraku::ruby {

/// A provider class written in Ruby, of a Ruby type or a native one.
class RubyProvider final : public engine::ModuleProvider {
 public:
  /// Loads a module's provider of a native type. Null if there is none.
  static std::unique_ptr<RubyProvider> find(std::string_view type, std::string_view name);

  /// `driver` is a Bunraku::Agent::ProviderDriver.
  RubyProvider(Symbol name, Value driver) : ModuleProvider(name), driver_(std::move(driver)) {}

  bool suitable() override { return ask("suitable").truthy(); }
  int default_rank() override { return static_cast<int>(ask("default_rank").as_integer()); }
  bool has_feature(std::string_view feature) override { return ask("feature", {Value::string(feature)}).truthy(); }
  bool prefetches() override { return ask("prefetches").truthy(); }
  void prefetch(const std::vector<engine::Resource*>& resources) override;
  void finish() override { ask("finish"); }

  bool responds_to(engine::Resource& resource, std::string_view method) override;
  Value call(engine::Resource& resource, std::string_view method, const Array& arguments) override;

 private:
  Value ask(std::string_view request, std::initializer_list<Value> arguments = {}) const;

  Value driver_;
};

/// Hands a request to the `perform` of a driver in Bunraku::Agent.
Value drive(const Value& driver, std::string_view request, std::initializer_list<Value> arguments);

}  // namespace bunraku::ruby
