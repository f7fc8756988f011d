#pragma once

#include <string>

#include "value/value.h"

namespace bunraku {

/// Ruby's `pp` at its usual width, with no last newline: `inspect`, broken into lines from the outside in.
std::string ruby_pretty(const Value& value);

}  // namespace bunraku
