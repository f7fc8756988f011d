#pragma once

#include "syntax/tree.h"
#include "value/value.h"

namespace bunraku {

class Scope;

/// One run of the lambda of `reduce`.
struct Accumulation {
  const ast::Lambda& lambda;
  /// What `reduce` holds, and gave as the first argument.
  Value& memo;
};

/// If `operation` is the last thing that such a lambda does and `left` is the memo, lets go of the memo, which nothing
/// can read again. `$memo + {...}` can then add in place, so that building a hash or array takes linear time.
void release_spent_memo(const ast::Operation& operation, const Value& left, Scope& scope);

}  // namespace bunraku
