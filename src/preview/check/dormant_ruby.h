#pragma once

#include <deque>

#include "compiler/ruby_host.h"
#include "support/error.h"

namespace bunraku::preview {

/// Lets a Loader tell which names exist without starting Ruby: each file is taken to define what its path says. What
/// it gives is only a token, so no compile may use that Loader.
class DormantRuby final : public RubyHost {
 public:
  std::unique_ptr<Function> load_function(std::string_view /*name*/, const std::string& /*path*/) override {
    return std::make_unique<Token>();
  }
  std::unique_ptr<Function> load_legacy_function(std::string_view name, const std::string& path) override {
    return load_function(name, path);
  }
  std::unique_ptr<Function> find_legacy_function(std::string_view /*name*/) override { return nullptr; }
  /// The schema has a name and no attributes.
  const TypeSchema* load_resource_type(std::string_view name, const std::string& /*path*/) override {
    schemas_.emplace_back().name = Symbol(name);
    return &schemas_.back();
  }
  bool adds_attribute(std::string_view /*type*/, std::string_view /*name*/) override { return false; }
  TypeRef load_data_type(std::string_view /*name*/, const std::string& /*path*/, TypeResolver& /*types*/) override {
    return types::core("any");
  }

  Value render_file(const Call& /*call*/, const std::string& /*path*/) override { throw refusal(); }
  Value render_text(const Call& /*call*/, std::string_view /*text*/) override { throw refusal(); }
  void begin_compile(Compiler& /*compiler*/) override { throw refusal(); }
  void end_compile() noexcept override {}

 private:
  struct Token final : Function {
    Value call(Call& /*call*/) const override { throw refusal(); }
  };

  static Error refusal() { return {"ruby-dormant", "no Ruby runs while names are checked"}; }

  std::deque<TypeSchema> schemas_;
};

}  // namespace bunraku::preview
