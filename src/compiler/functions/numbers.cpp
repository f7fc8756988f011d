// Rounding, and choosing the greater or lesser of values.
#include <algorithm>
#include <cmath>

#include "compiler/functions/helpers.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/versions.h"
#include "value/compare.h"
#include "value/display.h"
#include "value/time.h"

namespace bunraku {
namespace {

Value whole_number(const Call& call, double number) {
  if (const auto integer = truncate_to_integer(number)) return Value::integer(*integer);
  throw bad_argument(call, fmt::format("cannot fit {} into an Integer", format_float(number)));
}

void warn_of_numeric_string(const Call& call) {
  warn_deprecated(call, "reads a String as a number, which is deprecated; convert it with Numeric() first");
}

Value absolute_value(const Call& call, const Value& number) {
  if (number.is_float()) return Value::floating(std::fabs(number.as_number()));
  if (number.as_integer() == INT64_MIN) return whole_number(call, -number.as_number());
  return Value::integer(std::abs(number.as_integer()));
}

Value abs_of_number(Call& call) { return absolute_value(call, call.arg(0)); }

Value abs_of_string(Call& call) {
  warn_of_numeric_string(call);
  const std::string_view text = call.string(0);
  if (Regex::get(R"(^-?\d+\.\d+$)").matches(text)) return absolute_value(call, Value::floating(leading_float(text)));
  const auto integer = Regex::get(R"(^-?\d+$)").matches(text) ? leading_integer(text) : std::nullopt;
  if (!integer) throw bad_argument(call, "expects a number, got a String that is not a decimal one");
  return absolute_value(call, Value::integer(*integer));
}

double number_to_round(const Call& call) {
  if (call.arg(0).is_number()) return call.arg(0).as_number();
  warn_of_numeric_string(call);
  if (const auto number = ruby_float(call.string(0))) return *number;
  throw bad_argument(call, "expects a number, got a String that is not one");
}

Value round_up(Call& call) {
  return call.arg(0).is_integer() ? call.arg(0) : whole_number(call, std::ceil(number_to_round(call)));
}

Value round_down(Call& call) {
  return call.arg(0).is_integer() ? call.arg(0) : whole_number(call, std::floor(number_to_round(call)));
}

Value round_to_nearest(Call& call) {
  // Not std::round: Puppet adds a half in floating point, which takes 0.49999999999999994 to 1.
  const double number = call.arg(0).as_number();
  return whole_number(call, number > 0 ? number + 0.5 : number - 0.5);
}

/// How `min` and `max` order strings and mixed values: as numbers if both look like one, otherwise as strings.
int order_as_strings(const Call& call, const Value& a, const Value& b) {
  const Regex& numeric = Regex::get(R"(\A-?\d+([._eE]\d+)?\z)");
  const std::string left = ruby_to_s(a);
  const std::string right = ruby_to_s(b);
  if (numeric.matches(left) && numeric.matches(right)) {
    warn_of_numeric_string(call);
    return *ruby_compare(Value::floating(leading_float(left)), Value::floating(leading_float(right)));
  }
  if (!a.is_string() || !b.is_string()) {
    warn_deprecated(call, "compares these values as strings, which is deprecated; convert them or give a lambda");
  }
  return std::clamp(left.compare(right), -1, 1);
}

bool have_natural_order(const Call& call, Arguments values) {
  if (std::ranges::all_of(values, &Value::is_number)) return true;
  const Value& first = values.front();
  return (is_time(first) || first.is(Kind::SemVer)) && follows_puppet_8(call) &&
         std::ranges::all_of(values, [&](const Value& value) { return value.is(first.kind()); });
}

/// The first of the values that none is beyond, in `direction`.
Value extreme_value(const Call& call, int direction) {
  const Arguments values = call.size() == 1 && call.arg(0).is_array() ? Arguments(call.array(0)) : call.arguments;
  if (values.empty() && call.block != nullptr) return {};
  if (values.empty()) throw bad_argument(call, "expects at least one value");
  const bool natural = have_natural_order(call, values);
  const auto order = [&](const Value& a, const Value& b) {
    if (call.block != nullptr) return order_by_block(call, a, b);
    return natural ? ruby_compare(a, b).value_or(0) : order_as_strings(call, a, b);
  };
  const Value* best = values.data();
  for (const Value& value : values.subspan(1)) {
    if (order(value, *best) == direction) best = &value;
  }
  return *best;
}

Value greatest_value(Call& call) { return extreme_value(call, 1); }

Value least_value(Call& call) { return extreme_value(call, -1); }

Value compare_values(Call& call) {
  const bool case_counts = call.has(2) && !call.arg(2).as_boolean();
  const auto order = (case_counts ? ruby_compare : puppet_compare)(call.arg(0), call.arg(1));
  return order ? Value::integer(*order) : Value();
}

/// Asked from the time's side, which drops its fraction against an Integer.
Value compare_number_with_time(Call& call) {
  return Value::integer(-ruby_compare(call.arg(1), call.arg(0)).value_or(0));
}

Value compare_version_strings(Call& call) {
  return Value::integer(compare_versions(call.string(0), call.string(1), call.arg(2).truthy()));
}

constexpr Builtin kNumberBuiltins[] = {
    {"abs", "Numeric $number", abs_of_number, "A number without its sign."},
    {"abs", "String $number", abs_of_string},
    {"ceiling", "Variant[Numeric, String] $number", round_up, "The least Integer that is not below a number."},
    {"floor", "Variant[Numeric, String] $number", round_down, "The greatest Integer that is not above a number."},
    {"round", "Numeric $number", round_to_nearest, "The nearest Integer; halves go away from zero."},
    {"max", "Any *$values, Callable[2, 2] &$compare?", greatest_value,
     "The greatest argument, or element of an Array."},
    {"min", "Any *$values, Callable[2, 2] &$compare?", least_value, "The least argument, or element of an Array."},
    {"compare", "Numeric $a, Numeric $b", compare_values,
     "-1, 0 or 1, as the first value is below, equal to or above the second."},
    {"compare", "String $a, String $b, Boolean $ignore_case?", compare_values},
    {"compare", "Numeric $a, Variant[Timespan, Timestamp] $b", compare_number_with_time},
    {"compare", "SemVer $a, SemVer $b", compare_values},
    {"compare", "Timespan $a, Variant[Timespan, Numeric] $b", compare_values},
    {"compare", "Timestamp $a, Variant[Timestamp, Numeric] $b", compare_values},
    {"versioncmp", "String $a, String $b, Boolean $ignore_trailing_zeroes?", compare_version_strings,
     "-1, 0 or 1, as the first version is older than, the same as or newer than the second."},
};

}  // namespace

std::span<const Builtin> number_builtins() { return kNumberBuiltins; }

}  // namespace bunraku
