#pragma once

#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku {

/// Python's `str` and `repr`: `True`, `None`, `['x', 1.0]`, `{'a': 1}`.
std::string python_str(const Value& value);
std::string python_repr(const Value& value);
/// The `str` of each key.
std::vector<std::string> python_keys(const Hash& hash);
std::string python_bytes_repr(std::string_view bytes);
/// Python's `==`, for which 1, 1.0 and True are equal.
bool python_equal(const Value& left, const Value& right);

}  // namespace bunraku
