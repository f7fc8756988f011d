#include "support/unicode.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>

#include "support/error.h"
#include "support/oniguruma.h"
#include "support/text.h"

namespace bunraku::unicode {
namespace {

constexpr char32_t kDottedCapitalI = 0x130;
constexpr char32_t kApostropheN = 0x149;

bool is_georgian_small(char32_t c) { return c >= 0x10D0 && c <= 0x10FF; }

/// The C library has Unicode's one-to-one mappings, whatever the user's locale is.
char32_t simple_mapping(const char* name, char32_t c) {
  static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (locale == nullptr) throw Error("locale-missing", "changing the case of non-ASCII text needs the locale C.UTF-8");
  return towctrans_l(c, wctrans_l(name, locale), locale);
}

/// Oniguruma has the rest: the characters that grow in upper case, such as "ß" and "ﬁ", are those that grow when
/// folded. Empty for any other.
std::u32string expansion_of(char32_t c) {
  if (simple_mapping("tolower", c) != c && (c < 0x1F88 || c > 0x1FFC)) return {};
  std::string text;
  utf8::append(text, c);
  const auto* begin = reinterpret_cast<const OnigUChar*>(text.data());
  std::array<OnigUChar, ONIGENC_MBC_CASE_FOLD_MAXLEN> buffer{};
  const int length = ONIGENC_MBC_CASE_FOLD(oniguruma().utf8, INTERNAL_ONIGENC_CASE_FOLD_MULTI_CHAR, &begin,
                                           begin + text.size(), buffer.data());
  const std::string_view folded(reinterpret_cast<const char*>(buffer.data()), length);
  std::u32string letters;
  for (size_t offset = 0; offset < folded.size();) letters += utf8::decode(folded, offset);
  return letters.size() > 1 ? letters : std::u32string();
}

void append_upper(std::string& out, char32_t c) {
  const std::u32string letters = expansion_of(c);
  for (const char32_t letter : letters.empty() ? std::u32string(1, c) : letters) {
    utf8::append(out, simple_mapping("toupper", letter));
  }
}

void append_lower(std::string& out, char32_t c) {
  utf8::append(out, simple_mapping("tolower", c));
  if (c == kDottedCapitalI) out += "\u0307";
}

void append_title(std::string& out, char32_t c) {
  if (c == kApostropheN) return append_upper(out, c);
  const char32_t title =
      is_georgian_small(simple_mapping("tolower", c)) ? simple_mapping("tolower", c) : simple_mapping("totitle", c);
  const std::u32string letters = expansion_of(c);
  if (letters.empty() || simple_mapping("tolower", title) != title) return utf8::append(out, title);
  utf8::append(out, simple_mapping("totitle", letters[0]));
  // Folding writes the Greek iota subscript as a letter; title case keeps it below.
  for (const char32_t letter : letters.substr(1)) utf8::append(out, letter == U'\u03B9' ? U'\u0345' : letter);
}

std::string map_characters(std::string_view text, char (*map_ascii)(char), void (*append)(std::string&, char32_t)) {
  std::string result;
  result.reserve(text.size());
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    const char32_t c = (text[start] & 0x80) == 0 ? text[offset++] : utf8::decode(text, offset);
    if (offset - start == 1) {
      result += map_ascii(text[start]);
    } else {
      append(result, c);
    }
  }
  return result;
}

}  // namespace

std::string upcase(std::string_view text) { return map_characters(text, to_upper, append_upper); }

std::string downcase(std::string_view text) { return map_characters(text, to_lower, append_lower); }

std::string capitalize(std::string_view text) {
  const size_t rest = utf8::offset_of(text, 1);
  return map_characters(text.substr(0, rest), to_upper, append_title) + downcase(text.substr(rest));
}

bool is_ascii(std::string_view text) {
  return std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; });
}

bool is_printable(char32_t code_point) {
  if (code_point < 0x80) return code_point >= ' ' && code_point != 0x7F;
  constexpr char32_t kLineSeparator = 0x2028;
  constexpr char32_t kParagraphSeparator = 0x2029;
  if (code_point == kLineSeparator || code_point == kParagraphSeparator) return false;
  return ONIGENC_IS_CODE_PRINT(oniguruma().utf8, code_point) != 0;
}

}  // namespace bunraku::unicode
