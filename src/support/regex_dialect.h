#pragma once

#include <string>
#include <string_view>

namespace bunraku {

/// Rewrites a Ruby regular expression so that Oniguruma reads it as Ruby's own engine would. `flags` are Regex's.
/// Mistakes are mostly passed on for Oniguruma to find; those that only Ruby refuses throw Error.
std::string to_oniguruma_dialect(std::string_view source, unsigned flags);

}  // namespace bunraku
