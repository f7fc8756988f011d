#pragma once

#include "syntax/tree.h"
#include "value/value.h"

namespace bunraku {

class Match;
class Scope;

// A regular expression that matches sets the match variables of `scope`.

/// `left == right`
bool operands_equal(const Value& left, const Value& right);
/// `subject =~ pattern`
bool match_operator(const ast::Operation& node, const Value& subject, const Value& pattern, Scope& scope);
/// Whether an option of a `case` or a selector takes `subject`.
bool matches_pattern(const Value& subject, const Value& pattern, Scope& scope);
/// `needle in haystack`
bool is_in(const Value& needle, const Value& haystack, Scope& scope);

/// `$0`, `$1` and so on, as an array of strings or of byte strings.
Value groups_of(const Match& match, bool as_bytes = false);

}  // namespace bunraku
