#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"

namespace bunraku {

/// A parameter's value without its Sensitive wrapper; undef if the resource has no such parameter.
Value unwrapped_parameter(const CatalogResource& resource, std::string_view name);

/// true or yes, false or no, as a Boolean or a string in any case.
std::optional<bool> boolean_in(const Value& value);
/// The value of an Integer, or of a string of decimal digits with an optional minus sign.
std::optional<int64_t> integer_in(const Value& value);
/// The elements of an array at any depth, or the one value, or none for undef.
Array items_of(const Value& value);
/// `items_of`, as strings.
std::vector<std::string> strings_of(const Value& value);

}  // namespace bunraku
