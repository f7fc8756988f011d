#pragma once

#include <string_view>

#include "value/value.h"

namespace bunraku::facts {

/// The part of `value` at a dotted path of keys and indexes, or undef.
Value dig_fact(const Value& value, std::string_view path);

/// A fact as Puppet takes it from Facter: only strings, numbers, Booleans, arrays and hashes. Undef becomes ''.
Value sanitize_fact(const Value& value);

/// `value` with the keys of every hash in order, as `facter` prints it. Hashes inside arrays keep their order.
Value sort_fact(const Value& value);

}  // namespace bunraku::facts
