#include "pipeline/ruby_entry.h"

#include "catalog/wire.h"
#include "pipeline/compile_node.h"
#include "ruby/callbacks.h"
#include "ruby/vm.h"

namespace bunraku {
namespace {

/// Takes the main code, the node's name, its facts and `$trusted`.
Value catalog_for_ruby(LoadedEnvironment& code, ruby::CallbackArguments given) {
  code.set_main(MainManifest::of(std::string(given.string(0))));
  Facts facts = Facts::from_value(Value::hash({{"values", given.expect(2, Kind::Hash, "a Hash")}}));
  NodeRequest request{.role = Role::Ruby,
                      .node = std::string(given.string(1)),
                      .environment = code.environment().name(),
                      .facts = &facts,
                      .trusted = given[3]};
  const auto result = compile_node(code.environment().settings(), std::move(request), [&]() -> auto& { return code; });
  return catalog_to_data(std::get<CompiledNode>(result).catalog).fresh_copy();
}

}  // namespace

void offer_compiles_to_ruby(LoadedEnvironment& code) {
  ruby::define_callback("compile_catalog", [&code](const Array& arguments) {
    try {
      return catalog_for_ruby(code, ruby::CallbackArguments(arguments));
    } catch (const Error& error) {
      // As plain values, since a Location in the main code does not outlast that code.
      const Location at = error.location();
      return Value::array({Value::string(error.summary()), Value::string(error.name()), Value::string(at.path()),
                           Value::integer(at.line()), Value::string(error.render())});
    }
  });
}

}  // namespace bunraku
