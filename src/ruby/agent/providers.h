#pragma once

#include <initializer_list>
#include <string>

#include "engine/provider.h"

namespace bunraku::ruby {

/// Hands a request, with up to three arguments, to the `perform` of an adapter in Bunraku::Agent.
Value ask_adapter(const Value& adapter, std::string_view request, std::initializer_list<Value> arguments = {});

/// A provider class written in Ruby, of a Ruby type or a native one.
class RubyProvider final : public engine::ModuleProvider {
 public:
  /// `adapter` is a Bunraku::Agent::ProviderAdapter.
  RubyProvider(Symbol name, Value adapter) : ModuleProvider(name), adapter_(std::move(adapter)) {}

  bool suitable() override { return ask("suitable").truthy(); }
  std::string why_unsuitable() override { return std::string(ask("why_unsuitable").as_string()); }
  int default_rank() override { return static_cast<int>(ask("default_rank").as_integer()); }
  bool has_feature(std::string_view feature) override { return ask("feature", {Value::string(feature)}).truthy(); }
  bool prefetches() override { return ask("prefetches").truthy(); }
  void prefetch(const std::vector<engine::Resource*>& resources) override;
  Failures write_held() override;
  void finish() override { ask("finish"); }

  bool responds_to(engine::Resource& resource, std::string_view method) override;
  Value call(engine::Resource& resource, std::string_view method, const Array& arguments) override;

 private:
  Value ask(std::string_view request, std::initializer_list<Value> arguments = {}) const {
    return ask_adapter(adapter_, request, arguments);
  }

  Value adapter_;
};

}  // namespace bunraku::ruby
