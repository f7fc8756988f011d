#pragma once

#include "value/type.h"

namespace bunraku {

/// `value` as plain data, in which what JSON cannot hold is a hash with a `__ptype` key, as in catalogs. Plain data
/// comes back as it is, without a copy. What has no such form becomes a string, with a warning that names `subject`.
/// The contents of a Sensitive value are in the result.
Value to_rich_data(const Value& value, std::string_view subject = "a value");

/// The reverse. Throws Error for a malformed form or an unknown type. Without a `resolver`, only the built-in
/// Object types are known.
Value from_rich_data(const Value& data, TypeResolver* resolver = nullptr);

/// `value` as plain data with everything else turned into strings, as in a catalog when `rich_data` is off.
Value to_stringified_data(const Value& value, std::string_view subject = "a value");

}  // namespace bunraku
