#include "ruby/callbacks.h"

#include "ruby/vm.h"
#include "value/display.h"

namespace bunraku::ruby {

const Value& CallbackArguments::operator[](size_t position) const {
  static const Value absent;
  return position < values_.size() ? values_[position] : absent;
}

const Value& CallbackArguments::expect(size_t position, Kind kind, std::string_view label) const {
  const Value& value = (*this)[position];
  if (!value.is(kind))
    throw Error(errors::kRubyArgument, "Ruby code gave {} in place of {}", a_type_label(value), label);
  return value;
}

void define_callbacks(std::span<const NamedCallback> callbacks) {
  for (const auto& [name, body] : callbacks) {
    define_callback(name, [body = body](const Array& arguments) { return body(CallbackArguments(arguments)); });
  }
}

}  // namespace bunraku::ruby
