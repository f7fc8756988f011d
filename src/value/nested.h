#pragma once

#include <algorithm>
#include <optional>

#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/symbol.h"
#include "value/value.h"

namespace bunraku {

/// Whether `test` holds for `value`, or for an item, key or value of its arrays and hashes at any depth. To look inside
/// a Sensitive or an object is left to `test`.
template <class Test>
bool any_nested(const Value& value, const Test& test) {
  if (value.kind() <= Kind::String) return test(value);
  check_stack();
  if (test(value)) return true;
  const auto within = [&](const Value& part) { return any_nested(part, test); };
  if (value.is_array()) return std::ranges::any_of(value.as_array(), within);
  return value.is_hash() && std::ranges::any_of(value.as_hash(), [&](const Hash::Entry& entry) {
           return within(entry.key) || within(entry.value);
         });
}

/// An Array with what `make` gives for each of `items`.
template <class Items, class Make>
Value array_from(const Items& items, const Make& make) {
  return Value::array(vector_of<Value>(items, make));
}

/// Symbols as an Array of strings, and back.
inline Value symbol_names(const std::vector<Symbol>& symbols) { return array_from(symbols, Value::string); }
inline std::vector<Symbol> symbols_in(const Value& names) {
  return vector_of<Symbol>(names.as_array(), &Value::as_string);
}

/// Whether `after` is `before` itself. For a conversion that leaves numbers and Booleans alone.
inline bool is_untouched(const Value& before, const Value& after) {
  return before.kind() == after.kind() && before.identity() == after.identity();
}

/// Converts the elements of an array or the values of a hash. If all are untouched, gives `container` itself.
template <class Convert>
Value convert_contents(const Value& container, const Convert& convert) {
  check_stack();
  if (container.is_array()) {
    const Array& items = container.as_array();
    std::optional<Array> copy;
    for (size_t i = 0; i < items.size(); ++i) {
      Value item = convert(items[i]);
      if (!copy && !is_untouched(items[i], item)) copy = items;
      if (copy) (*copy)[i] = std::move(item);
    }
    return copy ? Value::array(std::move(*copy)) : container;
  }
  const Hash& entries = container.as_hash();
  std::optional<Hash> copy;
  for (const Hash::Entry& entry : entries) {
    Value value = convert(entry.value);
    if (!copy && !is_untouched(entry.value, value)) copy = entries;
    if (copy) copy->set(entry.key, std::move(value));
  }
  return copy ? Value::hash(std::move(*copy)) : container;
}

/// Whether a walk treats the keys of hashes like their values, or leaves them alone.
enum class HashKeys : uint8_t { Included, Skipped };

/// Calls `visit` with each leaf of `value`, in order. A leaf is anything but an array or a hash.
template <class Visit>
void each_leaf(const Value& value, const Visit& visit, HashKeys keys = HashKeys::Included) {
  if (!value.is_container()) return visit(value);
  check_stack();
  if (value.is_array()) {
    for (const Value& item : value.as_array()) each_leaf(item, visit, keys);
    return;
  }
  for (const auto& [key, item] : value.as_hash()) {
    if (keys == HashKeys::Included) each_leaf(key, visit, keys);
    each_leaf(item, visit, keys);
  }
}

/// `value` in new containers, with each leaf replaced by what `change` makes of it.
template <class Change>
Value map_leaves(const Value& value, const Change& change, HashKeys keys = HashKeys::Included) {
  if (!value.is_container()) return change(value);
  check_stack();
  if (value.is_array())
    return array_from(value.as_array(), [&](const Value& item) { return map_leaves(item, change, keys); });
  Hash entries;
  entries.reserve(value.as_hash().size());
  for (const auto& [key, item] : value.as_hash()) {
    Value new_key = keys == HashKeys::Included ? map_leaves(key, change, keys) : key;
    entries.set(std::move(new_key), map_leaves(item, change, keys));
  }
  return Value::hash(std::move(entries));
}

/// The same for the leaves that are strings.
template <class Change>
Value map_strings(const Value& value, const Change& change, HashKeys keys = HashKeys::Included) {
  return map_leaves(value, [&](const Value& leaf) { return leaf.is_string() ? change(leaf) : leaf; }, keys);
}

}  // namespace bunraku
