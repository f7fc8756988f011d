#pragma once

#include <string>
#include <string_view>

namespace bunraku {

/// `text` as one line that cannot steer a terminal: control characters but the tab are written `^[`, and bytes that are
/// not UTF-8 `\xFF`.
std::string printable(std::string_view text);
/// Only the latter.
std::string with_bad_bytes_escaped(std::string_view text);

}  // namespace bunraku
