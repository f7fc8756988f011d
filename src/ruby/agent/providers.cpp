#include "ruby/agent/providers.h"

#include "ruby/agent/bridge.h"
#include "ruby/vm.h"

namespace bunraku::ruby {

Value ask_adapter(const Value& adapter, std::string_view request, std::initializer_list<Value> arguments) {
  Array all{Value::string(request)};
  all.insert(all.end(), arguments);
  return call(adapter, "perform", all);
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
