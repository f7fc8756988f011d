#pragma once

#include <optional>
#include <string_view>

#include "value/value.h"

namespace bunraku {

/// The segments of a path such as `a."b.c".0`: Strings, and Integers for digits without quotes. Space around a segment
/// is dropped. Nothing if the path is malformed.
std::optional<Array> split_dotted_key(std::string_view path);

}  // namespace bunraku
