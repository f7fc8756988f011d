#pragma once

#include "syntax/tree.h"
#include "value/value.h"

namespace bunraku {

class Scope;

/// `+`, `-`, `*`, `/`, `%`, `<<` and `>>`, on numbers, times and collections. It may use up `left`.
Value calculate(const ast::Operation& node, Value&& left, const Value& right, Scope& scope);
Value negate(const Value& operand, Location location, Scope& scope);

/// A number or a time as it is, and a String as the number that it spells, which `strict` may forbid.
Value to_operand(const Value& value, Location location, Scope& scope);

}  // namespace bunraku
