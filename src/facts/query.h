#pragma once

#include <cstdint>
#include <string_view>

#include "value/value.h"

namespace bunraku::facts {

/// The part of `value` at a dotted path of keys and indexes, or undef.
Value dig_fact(const Value& value, std::string_view path);

/// In a pattern, `a*` is each key that starts with a, and `0` also the first item of an array.
enum class PathSteps : uint8_t { Keys, Patterns };

/// `value` with what is at a dotted path changed, or removed from its hash if `change` gives undef.
Value changed_at(const Value& value, std::string_view path, Value (*change)(const Value&),
                 PathSteps steps = PathSteps::Patterns);
Value without_part(const Value& value, std::string_view path, PathSteps steps = PathSteps::Keys);

/// A fact as Puppet takes it from Facter: only strings, numbers, Booleans, arrays and hashes. Undef becomes ''.
Value sanitize_fact(const Value& value);

/// `value` with the keys of every hash in order, as `facter` prints it. Hashes inside arrays keep their order.
Value sort_fact(const Value& value);

}  // namespace bunraku::facts
