#pragma once

#include <string_view>

namespace bunraku {

/// Whether Psych takes `text`, unquoted, for a string rather than for a number, a date or the like.
bool psych_reads_as_string(std::string_view text);

}  // namespace bunraku
