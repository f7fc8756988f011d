#include "ruby/host.h"

#include <vector>

#include "compiler/compiler.h"
#include "ruby/agent/schemas.h"
#include "ruby/callbacks.h"
#include "ruby/context.h"
#include "ruby/data_types.h"
#include "ruby/functions.h"
#include "ruby/session.h"
#include "ruby/stored_schemas.h"
#include "ruby/templates.h"

namespace bunraku {
namespace {

class EmbeddedRuby final : public RubyHost {
 public:
  std::unique_ptr<Function> load_function(std::string_view name, const std::string& path) override {
    return ruby::load_function(name, path);
  }

  std::unique_ptr<Function> load_legacy_function(std::string_view name, const std::string& path) override {
    return ruby::load_legacy_function(name, path);
  }

  std::unique_ptr<Function> find_legacy_function(std::string_view name) override {
    return ruby::find_legacy_function(name);
  }

  const TypeSchema* load_resource_type(std::string_view name, const std::string& path) override {
    return schemas_.emplace_back(stored_schemas_.load(name, path)).get();
  }

  bool adds_attribute(std::string_view type, std::string_view name) override {
    return ruby::adds_attribute(type, name);
  }

  TypeRef load_data_type(std::string_view name, const std::string& path, TypeResolver& types) override {
    ruby::DataType loaded = ruby::load_data_type(name, path, types);
    return data_types_.emplace_back(std::move(loaded)).type;
  }

  Value render_file(const Call& call, const std::string& path) override {
    return templates_.from_file(path).render(call);
  }

  Value render_text(const Call& call, std::string_view text) override {
    return templates_.from_text(text).render(call);
  }

  void begin_compile(Compiler& compiler) override { sessions_.push_back(std::make_unique<ruby::Session>(compiler)); }
  void end_compile() noexcept override { sessions_.pop_back(); }

 private:
  ruby::Templates templates_;
  ruby::StoredSchemas stored_schemas_;
  std::vector<std::unique_ptr<TypeSchema>> schemas_;
  std::vector<ruby::DataType> data_types_;
  std::vector<std::unique_ptr<ruby::Session>> sessions_;
};

}  // namespace

std::unique_ptr<RubyHost> make_ruby_host(const Environment& environment) {
  ruby::use_environment(environment);
  ruby::define_compiler_callbacks();
  ruby::define_dispatch_callbacks();
  return std::make_unique<EmbeddedRuby>();
}

}  // namespace bunraku
