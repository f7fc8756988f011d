#pragma once

#include <span>
#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku {

/// A value as a string in "${...}" and in EPP: undef is empty, and containers read `[a, 1]` and `{a => 1}`.
std::string display(const Value& value);
void append_display(std::string& out, const Value& value);

/// `[a, b]` or `{a ARROW b}`, with each element, key and value written by `write`.
void append_container(std::string& out, const Value& container, std::string_view arrow,
                      void (*write)(std::string&, const Value&));

/// Ruby's `to_s` and `inspect`, as Ruby 3.1 writes them: `["a", nil]`, `{"a"=>1}`. Undef is nil; default is :default.
std::string ruby_to_s(const Value& value);
std::string ruby_inspect(const Value& value);
/// Ruby's `String#inspect`: in double quotes, with escapes.
std::string ruby_quote(std::string_view text);

/// Ruby's `Float#to_s`: the shortest digits that read back the same, as in 1.0, 0.0001, 1.0e-05 and 1.0e+15.
std::string format_float(double number);

/// Ruby's `sprintf`. Throws Error where Ruby raises.
std::string ruby_sprintf(std::string_view format, std::span<const Value> arguments);

/// The name of a value's type without parameters, for errors: "String", "Undef", "Hash". It never shows the contents.
std::string type_label(const Value& value);
/// "a String", "an Integer", "a URI".
std::string with_article(std::string_view type_name);
inline std::string a_type_label(const Value& value) { return with_article(type_label(value)); }

}  // namespace bunraku
