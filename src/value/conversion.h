#pragma once

#include "value/type.h"

namespace bunraku {

// Failures throw Error without a location. `resolver` may be null; `Type('...')` then fails.

/// `type.new(arguments)`, also written `Type(arguments)`. The result is checked against `type`.
Value new_instance(const Type& type, std::span<const Value> arguments, TypeResolver* resolver = nullptr);

/// The Integer or Float that arithmetic makes of a string: decimal, octal or hexadecimal, with an optional sign and
/// blanks around it. Nothing if it is not a number.
std::optional<Value> parse_number(std::string_view text);

/// `String(value, formats)`: `formats` is default, a format such as "%p", or a hash from types to formats.
std::string format_value(const Value& value, const Value& formats = Value::default_value());

/// A string as Puppet source: in single quotes, or in double quotes if it holds control characters.
std::string quote_string(std::string_view text, bool always_double = false);

}  // namespace bunraku
