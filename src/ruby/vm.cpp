#include "ruby/vm.h"

#include "ruby/conversion.h"
#include "ruby/runtime.h"

namespace bunraku::ruby {

Object::Object(uintptr_t handle) : handle_(handle), root_(add_root(handle)) {}
Object::~Object() { release_root(root_); }

bool Object::equals(const Rich& other) const {
  const auto* object = dynamic_cast<const Object*>(&other);
  return object != nullptr && object->handle_ == handle_;
}

std::string Object::to_string() const {
  return std::string(string_bytes(invoke(find_constant("Kernel"), "String", {handle_})));
}

std::string Object::class_name() const { return Object(invoke(handle_, "class")).to_string(); }

Value constant(std::string_view path) { return Value::make<Object>(find_constant(path)); }

Value call(const Value& receiver, std::string_view method, std::span<const Value> arguments) {
  const Pinned target(to_ruby(receiver));
  const Pinned list(to_ruby_array(arguments));
  const std::vector<RubyHandle> handles = parts_of(list);
  return from_ruby(settle(plugin().call(target, intern(method), handles.size(), handles.data())));
}

Value call(const Value& receiver, std::string_view method, std::initializer_list<Value> arguments) {
  return call(receiver, method, std::span(arguments.begin(), arguments.size()));
}

}  // namespace bunraku::ruby
