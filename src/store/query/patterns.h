#pragma once

#include <string_view>

#include "value/value.h"

namespace bunraku {

class Regex;

namespace pql {

/// A regular expression in PostgreSQL's dialect, which is PQL's, for our own engine. The result lasts until the next
/// call. Throws Error "regex-invalid".
const Regex& compiled_pattern(std::string_view pattern);

/// `pattern` as a group between two other patterns, with its option still first.
Value enclosed_pattern(std::string_view before, std::string_view pattern, std::string_view after);

}  // namespace pql
}  // namespace bunraku
