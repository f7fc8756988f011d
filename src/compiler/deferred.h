#pragma once

#include "value/value.h"

namespace bunraku {

class Redactor;
class Scope;

/// `value` with every Deferred in it, at any depth, replaced by the result of its call in `scope`. A value that
/// holds none is returned as it is. `secrets` learns of each Sensitive that a call returns, though the next call may
/// unwrap it.
Value resolve_deferred(const Value& value, Scope& scope, Redactor* secrets = nullptr);

}  // namespace bunraku
