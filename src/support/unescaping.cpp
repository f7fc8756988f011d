#include "support/unescaping.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>

#include "support/function_ref.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Receives unescaped bytes and their origin. Bytes as many as their origin's are a plain copy.
using UnescapedSink = FunctionRef<void(std::string_view bytes, Span origin)>;

struct EscapeSequence {
  size_t size;
  std::string bytes;
};
using MaybeEscape = std::optional<EscapeSequence>;

struct EscapeSpelling {
  std::string_view escaped;
  std::string_view plain;
};

constexpr EscapeSpelling kControlSpellings[] = {{"\\n", "\n"},   {"\\t", "\t"},   {"\\r", "\r"},
                                                {"\\f", "\f"},   {"\\v", "\v"},   {"\\a", "\a"},
                                                {"\\e", "\033"}, {"\\E", "\033"}, {"\\b", "\b"}};
constexpr EscapeSpelling kQuoteSpellings[] = {{R"('\'')", "'"}, {R"('"'"')", "'"}, {"''", "'"}, {R"("")", "\""}};
constexpr EscapeSpelling kEntitySpellings[] = {
    {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}};

MaybeEscape spelled_escape(std::string_view text, std::span<const EscapeSpelling> spellings) {
  for (const auto& [escaped, plain] : spellings) {
    if (text.starts_with(escaped)) return EscapeSequence{escaped.size(), std::string(plain)};
  }
  return std::nullopt;
}

struct NumericEscape {
  std::string_view prefix;
  int base;
  size_t digits;  ///< Exactly so many, or with a suffix at most so many.
  std::string_view suffix;
  bool is_byte;  ///< Otherwise a code point.
};

constexpr NumericEscape kBackslashNumbers[] = {{"\\x", 16, 2, "", true},    {"\\u{", 16, 6, "}", false},
                                               {"\\u", 16, 4, "", false},   {"\\U", 16, 8, "", false},
                                               {"\\x{", 16, 6, "}", false}, {"\\", 8, 3, "", true}};
constexpr NumericEscape kPercentNumbers[] = {{"%", 16, 2, "", true}};
constexpr NumericEscape kEntityNumbers[] = {{"&#x", 16, 6, ";", false}, {"&#", 10, 7, ";", false}};

/// Moves `text` past the number.
std::optional<uint32_t> take_escaped_number(std::string_view& text, const NumericEscape& form) {
  if (!text.starts_with(form.prefix)) return std::nullopt;
  const std::string_view digits = text.substr(form.prefix.size(), form.digits);
  uint32_t number = 0;
  const size_t count =
      std::from_chars(digits.data(), digits.data() + digits.size(), number, form.base).ptr - digits.data();
  const std::string_view rest = text.substr(form.prefix.size() + count);
  if (count < (form.suffix.empty() ? form.digits : 1) || !rest.starts_with(form.suffix) || number > 0x10FFFF)
    return std::nullopt;
  text = rest.substr(form.suffix.size());
  return number;
}

MaybeEscape numeric_escape(std::string_view text, std::span<const NumericEscape> forms) {
  for (const NumericEscape& form : forms) {
    std::string_view rest = text;
    std::optional<uint32_t> number = take_escaped_number(rest, form);
    if (!number) continue;
    if (*number >= 0xD800 && *number < 0xDC00) {  // JSON writes a large code point as two UTF-16 surrogates.
      const uint32_t low = take_escaped_number(rest, form).value_or(0);
      number = 0x10000 + ((*number & 0x3FFU) << 10U) + (low & 0x3FFU);
    }
    EscapeSequence escape{text.size() - rest.size(), ""};
    form.is_byte ? escape.bytes.push_back(static_cast<char>(*number)) : utf8::append(escape.bytes, *number);
    return escape;
  }
  return std::nullopt;
}

MaybeEscape backslash_escape(std::string_view text) {
  // Shellwords puts a line end in quotes, since a backslash would remove it.
  if (text.starts_with('\'')) return text.starts_with("'\n'") ? MaybeEscape({3, "\n"}) : std::nullopt;
  if (MaybeEscape escape = spelled_escape(text, kControlSpellings)) return escape;
  if (MaybeEscape escape = numeric_escape(text, kBackslashNumbers)) return escape;
  return text.size() > 1 ? MaybeEscape({2, std::string(1, text[1])}) : std::nullopt;
}

MaybeEscape quote_escape(std::string_view text) { return spelled_escape(text, kQuoteSpellings); }

MaybeEscape url_escape(std::string_view text) {
  return text.starts_with('+') ? MaybeEscape({1, " "}) : numeric_escape(text, kPercentNumbers);
}

MaybeEscape entity_escape(std::string_view text) {
  MaybeEscape escape = spelled_escape(text, kEntitySpellings);
  return escape ? escape : numeric_escape(text, kEntityNumbers);
}

void read_escapes(std::string_view text, std::string_view openers, MaybeEscape (*read)(std::string_view),
                  UnescapedSink sink) {
  const auto next_opener = [&](size_t from) -> size_t {
    const auto is_opener = [first = openers.front(), last = openers.back()](char c) { return c == first || c == last; };
    return std::find_if(text.begin() + from, text.end(), is_opener) - text.begin();
  };
  size_t copied = 0;
  for (size_t at = next_opener(0); at < text.size(); at = next_opener(std::max(at + 1, copied))) {
    const MaybeEscape escape = read(text.substr(at));
    if (!escape) continue;
    sink(text.substr(copied, at - copied), {copied, at});
    copied = at + escape->size;
    sink(escape->bytes, {at, copied});
  }
  sink(text.substr(copied), {copied, text.size()});
}

/// Takes the alphabet for URLs too.
int base64_digit_value(char c) {
  if (is_alpha(c)) return is_upper(c) ? c - 'A' : c - 'a' + 26;
  if (is_digit(c)) return c - '0' + 52;
  if (c == '+' || c == '-') return 62;
  return c == '/' || c == '_' ? 63 : -1;
}

int hex_digit_value(char c) { return is_hex_digit(c) ? digit_value(c) : -1; }

void read_radix(std::string_view text, unsigned digit_bits, int (*value_of)(char), size_t skipped, UnescapedSink sink) {
  size_t run = 0;
  size_t start = 0;  // Of the digit that holds the first of the waiting bits.
  unsigned waiting = 0;
  uint32_t bits = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || text[at] == '\r') continue;
    const int value = value_of(text[at]);
    if (value < 0) run = waiting = 0;
    if (value < 0 || run++ < skipped) continue;
    if (waiting == 0) start = at;
    bits = bits << digit_bits | static_cast<uint32_t>(value);
    waiting += digit_bits;
    if (waiting < 8) continue;
    waiting -= 8;
    const char byte = static_cast<char>(bits >> waiting);
    sink({&byte, 1}, {start, at + 1});
    start = at;
  }
}

void read_unescaped(std::string_view text, Escaping escaping, UnescapedSink sink) {
  const auto after = [&](Escaping first) { return static_cast<size_t>(escaping) - static_cast<size_t>(first); };
  switch (escaping) {
    case Escaping::Backslashes: return read_escapes(text, "\\'", backslash_escape, sink);
    case Escaping::Quotes: return read_escapes(text, "'\"", quote_escape, sink);
    case Escaping::Percent: return read_escapes(text, "%", url_escape, sink);
    case Escaping::Form: return read_escapes(text, "%+", url_escape, sink);
    case Escaping::Entities: return read_escapes(text, "&", entity_escape, sink);
    case Escaping::HexFrom0:
    case Escaping::HexFrom1: return read_radix(text, 4, hex_digit_value, after(Escaping::HexFrom0), sink);
    default: return read_radix(text, 6, base64_digit_value, after(Escaping::Base64From0), sink);
  }
}

}  // namespace

std::string unescape(std::string_view text, Escaping escaping) {
  std::string plain;
  read_unescaped(text, escaping, [&](std::string_view bytes, Span) { plain += bytes; });
  return plain;
}

std::vector<Span> escaped_spans(std::string_view text, Escaping escaping, std::vector<Span> spans) {
  if (spans.empty()) return spans;
  size_t passed = 0;
  size_t moved = 0;  // Counts starts and ends alike.
  read_unescaped(text, escaping, [&](std::string_view bytes, Span origin) {
    const bool is_copy = bytes.size() == origin.end - origin.start;
    for (; moved < 2 * spans.size(); ++moved) {
      const bool is_start = moved % 2 == 0;
      size_t& offset = is_start ? spans[moved / 2].start : spans[moved / 2].end;
      if (offset + (is_start ? 1 : 0) > passed + bytes.size()) break;
      if (is_copy) {
        offset = origin.start + (offset - passed);
      } else {
        offset = is_start ? origin.start : origin.end;
      }
    }
    passed += bytes.size();
  });
  return spans;
}

std::string unescape_kernel_field(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    std::optional<int64_t> byte;
    if (text[i] == '\\' && i + 3 < text.size()) {
      byte = text[i + 1] == 'x' ? ruby_integer(text.substr(i + 2, 2), 16) : ruby_integer(text.substr(i + 1, 3), 8);
    }
    plain += byte ? static_cast<char>(*byte) : text[i];
    if (byte) i += 3;
  }
  return plain;
}

}  // namespace bunraku
