#pragma once

#include "value/value.h"

namespace bunraku {

class Scope;

/// `value` with every Deferred in it, at any depth, replaced by the result of its call in `scope`. A value that
/// holds none is returned as it is.
Value resolve_deferred(const Value& value, Scope& scope);

}  // namespace bunraku
