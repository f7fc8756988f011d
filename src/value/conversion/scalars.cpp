// `new` for numbers, Booleans, strings, regexps and types.

#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/conversion.h"
#include "value/conversion/constructors.h"
#include "value/display.h"
#include "value/regexp.h"
#include "value/time.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

constexpr std::string_view kIntegerPattern = R"(\A[+-]?\s*(?:\d+|0[xX]\h+|0[bB][01]+)\z)";
constexpr std::string_view kFloatPattern =
    R"(\A[+-]?\s*(?:(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE]-?\d+)?|0[xX]\h+|0[0-7]+|0[bB][01]+)\z)";

Error not_convertible(const Value& from, std::string_view type) {
  return Error("new-arguments", "{} cannot be converted to {}",
               from.is_string() ? "the string " + quote_string(from.as_string()) : display(from), type);
}

/// "- 3" becomes "-3".
std::string with_sign_attached(std::string_view text) {
  std::string compact(text);
  if (text.starts_with('+') || text.starts_with('-')) compact.erase(1, text.find_first_not_of(" \t", 1) - 1);
  return compact;
}

Value magnitude_if(const Value& wanted, const Value& number) {
  if (!wanted.truthy()) return number;
  if (number.is_float()) return Value::floating(std::fabs(number.as_number()));
  if (number.as_integer() == INT64_MIN) throw not_convertible(number, "a positive Integer");
  return Value::integer(std::abs(number.as_integer()));
}

Value to_integer(const Value& from, const Value& radix) {
  if (from.is_integer()) return from;
  if (from.is_boolean()) return Value::integer(from.as_boolean() ? 1 : 0);
  if (is_time(from)) return Value::integer(as_time(from).whole_seconds());
  const std::optional<int64_t> number =
      from.is_float() ? truncate_to_integer(from.as_number())
                      : ruby_integer(with_sign_attached(from.as_string()),
                                     radix.is_integer() ? static_cast<int>(radix.as_integer()) : 0);
  if (!number) throw not_convertible(from, "Integer");
  return Value::integer(*number);
}

Value to_float(const Value& from) {
  if (is_time(from)) return Value::floating(as_time(from).seconds());
  if (!from.is_string()) return Value::floating((from.is_boolean() ? to_integer(from, {}) : from).as_number());
  const std::string text = with_sign_attached(from.as_string());
  if (text.starts_with("0b") || text.starts_with("0B")) return to_float(to_integer(from, {}));
  const std::optional<double> number = ruby_float(text);
  if (!number) throw not_convertible(from, "Float");
  return Value::floating(*number);
}

Value to_numeric(const Value& from) {
  if (from.is_number()) return from;
  if (is_time(from)) return to_float(from);
  if (from.is_boolean() || from.as_string().starts_with("0b") || from.as_string().starts_with("0B"))
    return to_integer(from, {});
  const std::optional<Value> number = parse_number(from.as_string());
  if (!number) throw not_convertible(from, "Numeric");
  return *number;
}

TypeRef number_source(std::string_view text) {
  return variant(
      {plain(Sort::Numeric), plain(Sort::Boolean), pattern(text), plain(Sort::Timespan), plain(Sort::Timestamp)});
}

Value make_integer(const Construction& given) {
  return magnitude_if(given.get(2, "abs"), to_integer(given.get(0, "from"), given.get(1, "radix")));
}

Constructors integer_constructors() {
  const TypeRef radix = variant({plain(Sort::Default), integer(2, 2), integer(8, 8), integer(10, 10), integer(16, 16)});
  return with_both_forms(
      {}, {{"from", number_source(kIntegerPattern)}, {"radix", radix, false}, {"abs", plain(Sort::Boolean), false}},
      make_integer);
}

template <Value (*Convert)(const Value&)>
Constructors number_constructors() {
  const auto make = [](const Construction& given) {
    return magnitude_if(given.get(1, "abs"), Convert(given.get(0, "from")));
  };
  return with_both_forms({}, {{"from", number_source(kFloatPattern)}, {"abs", plain(Sort::Boolean), false}}, make);
}

Value make_boolean(const Construction& given) {
  const Value from = given[0];
  if (from.is_string()) return Value::boolean(contains("ty", ascii_lower(from.as_string().substr(0, 1))));
  return from.is_boolean() ? from : Value::boolean(from.as_number() != 0);
}

Constructors boolean_constructors() {
  const TypeRef words = enumeration(Value::strings({"true", "false", "yes", "no", "y", "n"}).as_array(), true);
  return {
      {signature({variant({plain(Sort::Integer), plain(Sort::Float), plain(Sort::Boolean), words})}), make_boolean}};
}

Constructors string_constructors() {
  const TypeRef text = plain(Sort::String);
  const TypeRef for_container = record({{"format", text, false},
                                        {"separator", text, false},
                                        {"separator2", text, false},
                                        {"string_formats", hash_of(plain(Sort::Type), text), false}});
  const TypeRef formats =
      variant({plain(Sort::Default), non_empty_string(), hash_of(plain(Sort::Type), variant({text, for_container}))});
  return {{signature({plain(Sort::Any), formats}, 1), [](const Construction& given) {
             return Value::string(format_value(given[0], given[1].is_undef() ? Value::default_value() : given[1]));
           }}};
}

Value make_regexp(const Construction& given) {
  const std::string_view source = given.arguments[0].as_string();
  return Regexp::parse(given[1].truthy() ? Regex::escape(source) : source);
}

Value make_type(const Construction& given) {
  if (given.resolver == nullptr) throw Error("new-unsupported", "a type cannot be read from a string here");
  return given.resolver->parse(given[0].as_string());
}

size_t count_digits(std::string_view text, size_t from) {
  return std::min(text.find_first_not_of("0123456789", from), text.size()) - from;
}

/// Whether `text` is digits, then perhaps a fraction, then perhaps an exponent without a plus sign.
bool is_decimal(std::string_view text) {
  size_t end = count_digits(text, 0);
  if (end == 0) return false;
  if (text.substr(end, 1) == "." && count_digits(text, end + 1) > 0) end += 1 + count_digits(text, end + 1);
  if (end == text.size()) return true;
  if (to_lower(text[end]) != 'e') return false;
  return is_numeral(without_prefix(text.substr(end + 1), "-"));
}

}  // namespace

Constructors scalar_constructors(Sort sort) {
  switch (sort) {
    case Sort::Integer: return integer_constructors();
    case Sort::Float: return number_constructors<to_float>();
    case Sort::Numeric: return number_constructors<to_numeric>();
    case Sort::Boolean: return boolean_constructors();
    case Sort::String: return string_constructors();
    case Sort::Regexp: return {{signature({plain(Sort::String), plain(Sort::Boolean)}, 1), make_regexp}};
    case Sort::Type: return {{signature({non_empty_string()}), make_type}};
    default: return {};
  }
}

}  // namespace bunraku::types

namespace bunraku {

std::optional<Value> parse_number(std::string_view text) {
  const auto skip_blanks = [&] { text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size())); };
  text = without_prefix(text, "::");
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  skip_blanks();
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  skip_blanks();

  const size_t digits = types::count_digits(text, 0);
  const bool hexadecimal = (text.starts_with("0x") || text.starts_with("0X")) &&
                           std::ranges::all_of(text, [](char c) { return is_digit(c) || is_alpha(c); });
  if (!hexadecimal && !types::is_decimal(text)) return std::nullopt;
  if (hexadecimal || digits == text.size()) {
    const std::optional<int64_t> number = ruby_integer((negative ? "-" : "") + std::string(text));
    return number ? std::optional(Value::integer(*number)) : std::nullopt;
  }
  // Puppet reads the whole part as an integer first, so a leading zero rules out 8 and 9. It rejects "0e5" as well.
  const size_t significant = text.find_first_not_of("0.");
  if (text[0] == '0' && text.substr(0, digits).find_first_of("89") != std::string_view::npos) return std::nullopt;
  if (significant != std::string_view::npos && to_lower(text[significant]) == 'e') return std::nullopt;
  const std::optional<double> number = ruby_float(text);
  if (!number || std::isinf(*number)) return std::nullopt;
  return Value::floating(negative ? -*number : *number);
}

}  // namespace bunraku
