#pragma once

#include <string>

#include "value/value.h"

namespace bunraku {

/// What PyYAML's safe dumper writes, without anchors: sorted keys, ASCII only, a last newline. Unless `pretty`, it is
/// all in flow style.
std::string to_python_yaml(const Value& value, bool pretty = true);
/// Python's `json.dumps`, indented by two or compact, with no last newline. Dates become text and bytes base 64, where
/// Python would fail.
std::string to_python_json(const Value& value, bool pretty = true);

}  // namespace bunraku
