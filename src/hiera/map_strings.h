#pragma once

#include <cstdint>

#include "support/function_ref.h"
#include "value/value.h"

namespace bunraku::hiera {

enum class HashKeys : uint8_t { Changed, Kept };

/// `value` in new containers, with each string at any depth replaced by what `change` makes of it.
Value map_strings(const Value& value, FunctionRef<Value(const Value&)> change, HashKeys keys = HashKeys::Changed);

}  // namespace bunraku::hiera
