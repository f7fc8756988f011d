// Measuring, reshaping, sorting and removing repeats from arrays and hashes.
#include <algorithm>

#include "compiler/functions/helpers.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/compare.h"
#include "value/display.h"
#include "value/iteration.h"
#include "value/nested.h"
#include "value/sensitive.h"
#include "value/twinned.h"
#include "value/type.h"

namespace bunraku {
namespace {

size_t length_of(const Value& value) {
  if (is_byte_string(value)) return value.as_string().size();
  if (value.is_string()) return utf8::count(value.as_string());
  if (value.is(Kind::Binary)) return value.as<Binary>().bytes().size();
  return container_size(value);
}

Value count_length(Call& call) { return Value::integer(static_cast<int64_t>(length_of(call.arg(0)))); }

Value test_emptiness(Call& call) {
  const Value& value = call.arg(0).is(Kind::Sensitive) ? call.arg(0).as<Sensitive>().unwrap() : call.arg(0);
  if (value.is_number()) {
    warn_deprecated(call, "was given a number, which is never empty; that is deprecated");
    return Value::boolean(false);
  }
  return Value::boolean(value.is_undef() || (value.is_string() ? value.as_string().empty() : length_of(value) == 0));
}

Value keys_of_hash(Call& call) { return Value::array(call.hash(0).keys()); }
Value values_of_hash(Call& call) { return Value::array(call.hash(0).values()); }
Value flatten_arguments(Call& call) { return Value::array(flatten(call.arguments)); }

Value join_elements(Call& call) { return joined_string(call.array(0), call.has(1) ? call.string(1) : ""); }

/// `items` as a string if they are the characters of one, otherwise as an array.
Value shaped_like(const Value& original, Array items) {
  return original.is_string() ? joined_string(items, "") : Value::array(std::move(items));
}

/// Not std::stable_sort, which needs a consistent order: a user's lambda may give any answers.
void merge_sort(std::span<Value> items, Array& spare, FunctionRef<int(const Value&, const Value&)> order) {
  if (items.size() < 2) return;
  const size_t middle = items.size() / 2;
  merge_sort(items.first(middle), spare, order);
  merge_sort(items.subspan(middle), spare, order);
  std::ranges::move(items.first(middle), spare.begin());
  for (size_t left = 0, right = middle, out = 0; left < middle; ++out) {
    const bool from_left = right == items.size() || order(spare[left], items[right]) <= 0;
    items[out] = std::move(from_left ? spare[left++] : items[right++]);
  }
}

Value sort_elements(Call& call) {
  Array items = elements_of(call.arg(0));
  Array spare(items.size() / 2);
  merge_sort(items, spare, [&](const Value& a, const Value& b) {
    if (call.block != nullptr) return order_by_block(call, a, b);
    if (const auto order = ruby_compare(a, b)) return *order;
    throw bad_argument(call, fmt::format("cannot compare {} with {}", a_type_label(a), a_type_label(b)));
  });
  return shaped_like(call.arg(0), std::move(items));
}

Array without_repeats(Array items, const Block* identify) {
  if (items.size() < 2) return items;
  Hash seen;
  Array kept;
  for (Value& item : items) {
    seen.set(identify != nullptr ? (*identify)({item}) : item, {});
    if (seen.size() > kept.size()) kept.push_back(std::move(item));
  }
  return kept;
}

/// Puppet goes by the lambda's declared type, and not by the values that it would get.
void check_identifying_block(const Call& call) {
  const Type* declared = call.block != nullptr ? call.block->parameter_type(0) : nullptr;
  const Type& needed = *types::plain(call.arg(0).is_string() ? Sort::String : Sort::Any);
  if (declared == nullptr || declared->assignable(needed)) return;
  throw bad_argument(
      call, fmt::format("expects a lambda that accepts {}, not only {}", needed.name(), declared->to_source()));
}

Value unique_elements(Call& call) {
  check_identifying_block(call);
  return shaped_like(call.arg(0), without_repeats(elements_of(call.arg(0)), call.block));
}

/// Gives {[keys with one value] => [that value]}.
Value unique_entries(Call& call) {
  check_identifying_block(call);
  Groups keys;
  Groups values;
  for (const auto& [key, value] : call.hash(0)) {
    const Value identity = call.block != nullptr ? (*call.block)({value}) : value;
    keys.add(identity, key);
    values.add(identity, value);
  }
  const Hash key_groups = keys.take();
  const Hash value_groups = values.take();
  Hash result;
  for (const auto& [identity, group] : key_groups) {
    result.set(group, Value::array(without_repeats(value_groups.get(identity).as_array(), nullptr)));
  }
  return Value::hash(std::move(result));
}

constexpr std::string_view kMeasurable = "Variant[Collection, String, Binary] $value";

constexpr Builtin kCollectionBuiltins[] = {
    {"length", kMeasurable, count_length, "The number of elements, entries, characters or bytes."},
    {"size", kMeasurable, count_length, "The same as length."},
    {"empty", "Variant[Collection, String, Undef, Sensitive[String], Numeric, Binary] $value", test_emptiness,
     "Whether a value is undef or has a length of zero."},
    {"keys", "Hash $hash", keys_of_hash, "A hash's keys, in order."},
    {"values", "Hash $hash", values_of_hash, "A hash's values, in order."},
    {"flatten", "Any *$values", flatten_arguments, "One array of the arguments, with arrays opened at any depth."},
    {"join", "Array $items, String $separator?", join_elements, "The elements as one String."},
    {"sort", "Variant[Array, String] $items, Callable[2, 2] &$compare?", sort_elements,
     "The elements or characters in order. Case counts."},
    {"unique", "String $text, Callable[String] &$identify?", unique_elements, "Without repeats; the first one stays."},
    {"unique", "Hash $hash, Callable[Any] &$identify?", unique_entries},
    {"unique", "Iterable $items, Callable[Any] &$identify?", unique_elements},
};

}  // namespace

std::span<const Builtin> collection_builtins() { return kCollectionBuiltins; }

}  // namespace bunraku
