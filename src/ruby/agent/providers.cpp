#include "ruby/agent/providers.h"

#include "ruby/agent/bridge.h"
#include "ruby/vm.h"

namespace bunraku::ruby {

Value drive(const Value& driver, std::string_view request, std::initializer_list<Value> arguments) {
  Array all{Value::string(request)};
  all.insert(all.end(), arguments);
  return call(driver, "perform", all);
}

std::unique_ptr<RubyProvider> RubyProvider::find(std::string_view type, std::string_view name) {
  Value driver =
      ruby::call(constant("Bunraku::Agent::ProviderDriver"), "find", {Value::string(type), Value::string(name)});
  return driver.is_undef() ? nullptr : std::make_unique<RubyProvider>(Symbol(name), std::move(driver));
}

Value RubyProvider::ask(std::string_view request, std::initializer_list<Value> arguments) const {
  return drive(driver_, request, arguments);
}

void RubyProvider::prefetch(const std::vector<engine::Resource*>& resources) {
  ask("prefetch", {Bridge::current().identify(resources)});
}

bool RubyProvider::responds_to(engine::Resource& resource, std::string_view method) {
  return ask("responds_to", {Bridge::current().identify(&resource), Value::string(method)}).truthy();
}

Value RubyProvider::call(engine::Resource& resource, std::string_view method, const Array& arguments) {
  return ask("call", {Bridge::current().identify(&resource), Value::string(method), Value::array(arguments)});
}

}  // namespace bunraku::ruby
