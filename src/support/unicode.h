#pragma once

#include <string>
#include <string_view>

namespace bunraku::unicode {

/// Ruby's methods of these names, with full case mapping: "ß" becomes "SS". Malformed bytes are kept as they are.
std::string upcase(std::string_view text);
std::string downcase(std::string_view text);
std::string capitalize(std::string_view text);

bool is_ascii(std::string_view text);

/// Whether Ruby's `inspect` shows the character as it is.
bool is_printable(char32_t code_point);

}  // namespace bunraku::unicode
