#pragma once

#include <string_view>

namespace bunraku {

class Regex;

namespace pql {

/// A regular expression in PostgreSQL's dialect, which is PQL's, for our own engine. The result lasts until the next
/// call. Throws Error "regex-invalid".
const Regex& compiled_pattern(std::string_view pattern);

}  // namespace pql
}  // namespace bunraku
