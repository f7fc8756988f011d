#include "value/regexp.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"
#include "support/unicode.h"

namespace bunraku {
namespace {

constexpr std::pair<char, unsigned> kRegexpFlagLetters[] = {
    {'m', Regex::kMultiline}, {'i', Regex::kIgnoreCase}, {'x', Regex::kExtended}};

std::string flag_letters(unsigned flags) {
  std::string letters;
  for (const auto& [letter, flag] : kRegexpFlagLetters) {
    if ((flags & flag) != 0) letters += letter;
  }
  return letters;
}

bool is_ascii_control(char c) { return (c >= 0 && c < ' ') || c == '\x7f'; }

/// With slashes and unprintable characters escaped.
std::string delimitable(std::string_view source, bool escape_unicode) {
  std::string text;
  for (size_t offset = 0; offset < source.size();) {
    const size_t start = offset;
    const auto c = static_cast<uint32_t>(utf8::decode(source, offset));
    if (c == '\\' && offset < source.size()) utf8::decode(source, offset);
    if (c == '/') {
      text += "\\/";
    } else if (c >= 0x80 && escape_unicode) {
      text += c > 0xFFFF ? fmt::format("\\u{{{:X}}}", c) : fmt::format("\\u{:04X}", c);
    } else if (c < 0x80 && is_ascii_control(source[start]) && !is_space(source[start])) {
      text += fmt::format("\\x{:02X}", c);
    } else {
      text += source.substr(start, offset - start);
    }
  }
  return text;
}

bool compiles(std::string_view source, unsigned flags) {
  return succeeds([&] { Regex::get(source, flags); });
}

/// Moves options that govern the whole of `source`, as in `(?i)a` or `(?i:a)`, into `flags`.
void hoist_options(std::string_view& source, unsigned& flags) {
  std::string_view rest = source;
  unsigned hoisted = flags;
  while (const auto options = Regex::get(R"(\A\(\?([mix]*)(?:-([mix]*))?([:)]))").search(rest)) {
    for (const auto& [letter, flag] : kRegexpFlagLetters) {
      if (contains(options->group(1).value_or(""), letter)) hoisted |= flag;
      if (contains(options->group(2).value_or(""), letter)) hoisted &= ~flag;
    }
    rest = options->after();
    if (options->group(3) == ")") continue;
    if (!rest.ends_with(')') || !compiles(rest.substr(0, rest.size() - 1), hoisted)) return;
    source = rest.substr(0, rest.size() - 1);
    flags = hoisted;
    return;
  }
  if (rest.starts_with("(?") && rest.size() >= 4) return;
  source = rest;
  flags = hoisted;
}

}  // namespace

const Regex& Regexp::regex() const {
  if (compiled_ == nullptr) compiled_ = &Regex::get(source_, flags_);
  return *compiled_;
}

Value Regexp::parse(std::string_view source) {
  const auto is_plain = [](char c) { return is_word(c) || contains("^$.|-/:,=@ ", c); };
  if (!std::ranges::all_of(source, is_plain)) Regex::get(source);
  return Value::make<Regexp>(source);
}

std::string Regexp::literal() const {
  // Ruby escapes accents too once anything else needs it.
  const bool escapes = std::ranges::any_of(source_, [](char c) { return c == '/' || is_ascii_control(c); });
  return fmt::format("/{}/{}", delimitable(source_, escapes), flag_letters(flags_));
}

bool Regexp::has_options() const {
  if (flags_ != 0 || !unicode::is_ascii(source_)) return true;
  // Escapes that reach beyond ASCII: a property, a code point, a byte.
  return contains(source_, "\\") &&
         Regex::get(R"((?<!\\)(?:\\\\)*\\(?:[pP]|u(?!00[0-7]|\{0*[0-7]?\h\})|x[89a-fA-F]\h))").matches(source_);
}

std::string Regexp::pattern() const {
  if (!has_options()) return source_;
  std::string on = flag_letters(flags_);
  std::string off = flag_letters(~flags_);
  std::ranges::sort(on);
  std::ranges::sort(off);
  return fmt::format("(?{}{}{}:{})", on, off.empty() ? "" : "-", off, source_);
}

bool Regexp::equals(const Rich& other) const {
  const auto& that = static_cast<const Regexp&>(other);
  return source_ == that.source_ && flags_ == that.flags_;
}

size_t Regexp::hash_code() const { return std::hash<std::string>()(source_); }

std::string Regexp::to_string() const {
  std::string_view source = source_;
  unsigned flags = flags_;
  if (source.starts_with("(?")) hoist_options(source, flags);
  const std::string off = flag_letters(~flags);
  return fmt::format("(?{}{}{}:{})", flag_letters(flags), off.empty() ? "" : "-", off, delimitable(source, false));
}

}  // namespace bunraku
