#include "ruby/agent/providers.h"

#include <cassert>

#include "ruby/agent/bridge.h"
#include "ruby/conversion.h"
#include "ruby/runtime.h"
#include "ruby/vm.h"

namespace bunraku::ruby {

Value ask_adapter(const Value& adapter, std::string_view request, std::initializer_list<Value> arguments) {
  // A run makes a dozen requests for each resource, so this does without the arrays that `call` would make.
  assert(arguments.size() <= 3);
  const auto argument = [&](size_t i) { return i < arguments.size() ? to_ruby(arguments.begin()[i]) : plugin().nil; };
  const Pinned first(argument(0));
  const Pinned second(argument(1));
  const RubyHandle handles[] = {intern(request), first, second, argument(2)};
  static const RubyHandle perform = intern("perform");
  return from_ruby(settle(plugin().call(to_ruby(adapter), perform, arguments.size() + 1, handles)));
}

void RubyProvider::prefetch(const std::vector<engine::Resource*>& resources) {
  ask("prefetch", {Bridge::current().identify(resources)});
}

RubyProvider::Failures RubyProvider::write_held() {
  Failures failures;
  const Value rows = ask("write_held");
  for (const Value& row : rows.as_array())
    failures.emplace(&Bridge::current().resource(row.as_array()[0]), row.as_array()[1].as_string());
  return failures;
}

bool RubyProvider::responds_to(engine::Resource& resource, std::string_view method) {
  return ask("responds_to", {Bridge::current().identify(&resource), Value::string(method)}).truthy();
}

Value RubyProvider::call(engine::Resource& resource, std::string_view method, const Array& arguments) {
  return ask("call", {Bridge::current().identify(&resource), Value::string(method), Value::array(arguments)});
}

}  // namespace bunraku::ruby
