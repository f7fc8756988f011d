#include "ruby/callbacks.h"

#include "ruby/vm.h"
#include "value/display.h"
#include "value/nested.h"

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

Value file_and_line(Location location) {
  if (!location.known()) return Value::array();
  return Value::array({Value::string_or_undef(location.path()), Value::integer(location.line())});
}

void define_callbacks(std::span<const NamedCallback> callbacks) {
  for (const NamedCallback& callback : callbacks) {
    define_callback(callback.name, [query = callback.query, action = callback.action](const Array& arguments) {
      if (query != nullptr) return query(CallbackArguments(arguments));
      action(CallbackArguments(arguments));
      return Value();
    });
  }
}

}  // namespace bunraku::ruby
