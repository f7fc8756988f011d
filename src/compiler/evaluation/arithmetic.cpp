#include "compiler/evaluation/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "compiler/compiler.h"
#include "compiler/evaluation/accumulation.h"
#include "compiler/wording/messages.h"
#include "support/error.h"
#include "value/binary.h"
#include "value/compare.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/iteration.h"
#include "value/time.h"
#include "value/uri.h"

namespace bunraku {
namespace {

__extension__ using WideInteger = __int128;

Error not_applicable(const ast::Operation& node, const Value& left, const Value& right) {
  return Error("operator-not-applicable", "'{}' cannot be applied to {} and {}", ast::operator_text(node.op),
               a_type_label(left), a_type_label(right))
      .at(node.left->location);
}

Value narrowed(WideInteger result) {
  if (result < INT64_MIN || result > INT64_MAX)
    throw Error("integer-overflow", "the result does not fit in a 64-bit Integer");
  return Value::integer(static_cast<int64_t>(result));
}

Value shifted_left(WideInteger number, WideInteger bits) {
  if (bits < 0) return narrowed(number >> static_cast<int>(std::min<WideInteger>(-bits, 64)));
  // 64 bits overflow anything but zero, and still fit in the wide type.
  return narrowed(number * (WideInteger{1} << static_cast<int>(std::min<WideInteger>(bits, 64))));
}

Value calculate_integers(const ast::Operation& node, WideInteger left, WideInteger right) {
  switch (node.op) {
    case ast::Operator::Add: return narrowed(left + right);
    case ast::Operator::Subtract: return narrowed(left - right);
    case ast::Operator::Multiply: return narrowed(left * right);
    case ast::Operator::ShiftLeft: return shifted_left(left, right);
    case ast::Operator::ShiftRight: return shifted_left(left, -right);
    default: break;
  }
  if (right == 0) throw Error("division-by-zero", "division by zero").at(node.right->location);
  // Ruby rounds a quotient down, so a remainder has the sign of the divisor.
  const bool round_down = left % right != 0 && (left < 0) != (right < 0);
  const WideInteger quotient = left / right - (round_down ? 1 : 0);
  return narrowed(node.op == ast::Operator::Divide ? quotient : left - quotient * right);
}

Value calculate_floats(const ast::Operation& node, const Value& left, const Value& right) {
  const double a = left.as_number();
  const double b = right.as_number();
  double result = 0;
  switch (node.op) {
    case ast::Operator::Add: result = a + b; break;
    case ast::Operator::Subtract: result = a - b; break;
    case ast::Operator::Multiply: result = a * b; break;
    case ast::Operator::Divide: result = a / b; break;
    case ast::Operator::ShiftLeft:
    case ast::Operator::ShiftRight:
      if (left.is_integer())
        return calculate_integers(node, left.as_integer(), static_cast<int64_t>(std::clamp(b, -99.0, 99.0)));
      [[fallthrough]];
    default: throw not_applicable(node, left, right);
  }
  if (std::isinf(result)) {
    throw Error("result-is-infinite", "the result of '{}' is infinite", ast::operator_text(node.op))
        .at(node.left->location);
  }
  return Value::floating(result);
}

/// What the right side of `+` or `-` contributes to an array.
Array operand_elements(const Value& value) { return value.is_container() ? elements_of(value) : Array{value}; }

Array without_elements(const Array& items, const Array& unwanted) {
  // Strings, the usual case, are looked up; the rest are compared one by one, since 1 removes 1.0.
  Hash strings;
  Array others;
  for (const Value& value : unwanted) {
    if (value.is_string()) {
      strings.set(value, {});
    } else {
      others.push_back(value);
    }
  }
  Array kept;
  for (const Value& item : items) {
    const auto is_item = [&](const Value& other) { return ruby_equals(item, other); };
    if (item.is_string() ? !strings.contains(item) : std::ranges::none_of(others, is_item)) kept.push_back(item);
  }
  return kept;
}

/// A container's contents, which are moved and not copied if nothing else can see them.
template <class Contents>
Contents take_contents(const Value& container, const Contents& contents) {
  if (!container.identity()->has_one_holder() || container.frozen()) return contents;
  return std::exchange(const_cast<Contents&>(contents), {});
}

Value calculate_on_array(ast::Operator op, const Value& left, const Value& right) {
  const Array more = op == ast::Operator::ShiftLeft ? Array{right} : operand_elements(right);
  if (op == ast::Operator::Subtract) return Value::array(without_elements(left.as_array(), more));
  Array items = take_contents(left, left.as_array());
  items.insert(items.end(), more.begin(), more.end());
  return Value::array(std::move(items));
}

/// `[[key, value], ...]` or `[key, value, ...]`.
void add_entries_from_array(Hash& hash, const Array& items) {
  if (std::ranges::all_of(items, [](const Value& item) { return item.is_array(); })) {
    for (const Value& item : items) {
      const Array& pair = item.as_array();
      if (pair.empty() || pair.size() > 2)
        throw Error("bad-hash-entry", "an entry of a Hash needs 2 elements, not {}", pair.size());
      hash.set(pair[0], pair.size() == 2 ? pair[1] : Value());
    }
    return;
  }
  if (items.size() % 2 != 0) throw Error("bad-hash-entry", "an odd number of elements cannot be added to a Hash");
  for (size_t i = 0; i < items.size(); i += 2) hash.set(items[i], items[i + 1]);
}

Value merged_hash(Hash hash, const Value& right) {
  if (right.is_array()) {
    add_entries_from_array(hash, right.as_array());
  } else if (right.is_hash()) {
    for (const auto& [key, value] : right.as_hash()) hash.set(key, value);
  } else {
    throw Error("operator-not-applicable", "only a Hash or an Array can be added to a Hash, not {}",
                a_type_label(right));
  }
  return Value::hash(std::move(hash));
}

Value without_keys(const Hash& hash, const Value& right) {
  Hash listed;
  if (!right.is_hash()) {
    for (const Value& key : operand_elements(right)) listed.set(key, {});
  }
  const Hash& unwanted = right.is_hash() ? right.as_hash() : listed;
  Hash kept;
  for (const auto& [key, value] : hash) {
    if (!unwanted.contains(key)) kept.set(key, value);
  }
  return Value::hash(std::move(kept));
}

/// Nothing unless the left side is something that this operator joins or takes from.
std::optional<Value> calculate_on_collection(const ast::Operation& node, const Value& left, const Value& right) {
  const bool adds = node.op == ast::Operator::Add;
  if (!adds && node.op != ast::Operator::Subtract && node.op != ast::Operator::ShiftLeft) return std::nullopt;
  if (left.is_array()) return calculate_on_array(node.op, left, right);
  if (left.is_hash()) {
    if (node.op == ast::Operator::ShiftLeft) throw not_applicable(node, left, right);
    return adds ? merged_hash(take_contents(left, left.as_hash()), right) : without_keys(left.as_hash(), right);
  }
  if (adds && left.is(Kind::Uri)) return left.as<Uri>().merge(right);
  if (adds && left.is(Kind::Binary) && right.is(Kind::Binary))
    return Value::make<Binary>(left.as<Binary>().bytes() + right.as<Binary>().bytes());
  return std::nullopt;
}

}  // namespace

Value to_operand(const Value& value, Location location, Scope& scope) {
  if (value.is_number() || is_time(value)) return value;
  const auto in_puppet = [&] { return wording::not_numeric(value, location); };
  if (!value.is_string())
    throw worded(Error("not-a-number", "{} cannot be used as a number", a_type_label(value)), in_puppet).at(location);
  const auto number = parse_number(value.as_string());
  if (!number) {
    throw worded(Error("not-a-number", "the String '{}' cannot be used as a number", value.as_string()), in_puppet)
        .at(location)
        .note("to join strings, write \"${a}${b}\"");
  }
  scope.compiler().complain(
      worded(
          Error("string-as-number", "the String '{}' was converted to a number; write Numeric(...)", value.as_string()),
          [&] { return wording::coerced_to_number(value, *number, location); })
          .at(location));
  return *number;
}

Value calculate(const ast::Operation& node, Value&& left, const Value& right, Scope& scope) {
  release_spent_memo(node, left, scope);
  if (auto result = calculate_on_collection(node, left, right)) return std::move(*result);
  const Value a = to_operand(left, node.left->location, scope);
  const Value b = to_operand(right, node.right->location, scope);
  if (a.is_integer() && b.is_integer()) return calculate_integers(node, a.as_integer(), b.as_integer());
  if (a.is_number() && b.is_number()) return calculate_floats(node, a, b);
  const std::string_view symbol = ast::operator_text(node.op);
  if (symbol.size() > 1) throw not_applicable(node, a, b);
  return time_arithmetic(symbol.front(), a, b);
}

Value negate(const Value& operand, Location location, Scope& scope) {
  const Value number = to_operand(operand, location, scope);
  if (number.is_integer()) return narrowed(-WideInteger{number.as_integer()});
  if (number.is_float()) return Value::floating(-number.as_number());
  if (const Timespan* span = number.get_if<Timespan>()) return negate_timespan(*span);
  throw Error("operator-not-applicable", "{} cannot be negated", a_type_label(number));
}

}  // namespace bunraku
