#pragma once

#include <optional>
#include <string_view>

#include "value/value.h"

namespace bunraku {

struct YamlScalar;

/// The array or hash that every version of Psych reads from `text`, whatever classes it is permitted. Nothing if the
/// text is invalid, nests very deeply, or has a tag, a scalar in an unusual form, or an alias when `aliases` is false.
/// An alias shares its anchor's value.
std::optional<Value> parse_plain_yaml(std::string_view text, bool aliases);

/// The same for one scalar.
std::optional<Value> resolve_plain_scalar(const YamlScalar& scalar);

}  // namespace bunraku
