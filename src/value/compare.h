#pragma once

#include <cstdint>
#include <optional>

#include "value/value.h"

namespace bunraku {

/// Puppet's `==`: strings ignore ASCII case, at any depth but in hash keys, and 1 equals 1.0.
/// Two types are equal if each accepts the other.
bool puppet_equals(const Value& a, const Value& b);

/// -1, 0 or 1. A NaN gives 0.
template <class Number>
int order_of(Number a, Number b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

enum class Relation : uint8_t { Less, LessOrEqual, Greater, GreaterOrEqual };

/// Puppet's `<`, `<=`, `>` and `>=`, for numbers, strings (ignoring ASCII case), times, versions and types (where less
/// means more specific). Throws Error, without a location, for values that have no order between them.
bool puppet_orders(const Value& a, Relation relation, const Value& b);

/// The order behind those, for anything but types: -1, 0 or 1, or nothing if there is none.
std::optional<int> puppet_compare(const Value& a, const Value& b);

/// Ruby's `==`: case counts, and 1 equals 1.0.
bool ruby_equals(const Value& a, const Value& b);

/// Ruby's `<=>`: -1, 0 or 1, or nothing where Ruby gives nil.
std::optional<int> ruby_compare(const Value& a, const Value& b);

}  // namespace bunraku
