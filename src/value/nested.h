#pragma once

#include <algorithm>

#include "support/stack_guard.h"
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
  if (value.is_array()) return std::any_of(value.as_array().begin(), value.as_array().end(), within);
  return value.is_hash() && std::any_of(value.as_hash().begin(), value.as_hash().end(), [&](const Hash::Entry& entry) {
           return within(entry.key) || within(entry.value);
         });
}

}  // namespace bunraku
