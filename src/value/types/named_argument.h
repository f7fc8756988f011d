#pragma once

#include "value/type.h"

namespace bunraku {

/// Whether a parameter of a class, a defined type or an EPP template takes the value. That is more than `instance`:
/// Puppet fails only if it can also describe a mismatch, and finds none with a bare `Optional`, for example.
bool takes_named_argument(const Type& declared, const Value& value);

}  // namespace bunraku
