#pragma once

#include <string>
#include <string_view>

namespace bunraku {

/// `text` as one line that cannot steer a terminal: control characters but the tab are written `^[`, and bytes that are
/// not UTF-8 `\xFF`.
std::string printable(std::string_view text);
/// The same for each line, with `indent` before all but the first, so that none can pass for a line of ours.
std::string printable_lines(std::string_view text, std::string_view indent);
/// Escapes only the bytes that are not UTF-8.
std::string with_bad_bytes_escaped(std::string_view text);

}  // namespace bunraku
