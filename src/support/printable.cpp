#include "support/printable.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Beyond ASCII: the C1 controls, the line and paragraph separators, and the marks that reverse the text after them.
bool steers_display(char32_t c) {
  return (c >= 0x80 && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string with_bad_bytes_escaped(std::string_view text) {
  std::string escaped;
  while (const auto bad = utf8::find_invalid(text)) {
    escaped += fmt::format("{}\\x{:02X}", text.substr(0, *bad), static_cast<unsigned char>(text[*bad]));
    text.remove_prefix(*bad + 1);
  }
  return escaped.append(text);
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  const std::string valid = with_bad_bytes_escaped(text);
  std::string shown;
  for (size_t at = 0; at < valid.size();) {
    const char32_t c = utf8::decode(valid, at);
    if ((c < ' ' && c != '\t') || c == 0x7F) {
      shown += {'^', static_cast<char>(c ^ 0x40)};
    } else if (steers_display(c)) {
      shown += fmt::format("\\u{:04X}", static_cast<uint32_t>(c));
    } else {
      utf8::append(shown, c);
    }
  }
  return shown;
}

std::string printable_lines(std::string_view text, std::string_view indent) {
  return join(strings_of(split(text, "\n"), printable), fmt::format("\n{}", indent));
}

}  // namespace bunraku
