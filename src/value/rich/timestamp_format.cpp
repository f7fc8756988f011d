// Ruby's `strftime`. The C library's lacks %N, %L and %:z, pads differently, and follows the locale.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

#include "support/error.h"
#include "support/text.h"
#include "value/rich/calendar.h"

namespace bunraku {
namespace {

/// `%[flags][width][colons][E|O]letter`
struct TimeDirective {
  char padding = '\0';  ///< '0', ' ', or NUL for the directive's own.
  bool unpadded = false;
  bool upper = false;
  bool swap_case = false;
  size_t width = 0;
  size_t colons = 0;
  char letter = '\0';  ///< NUL if this is no directive.
};

/// Reads what follows a percent sign.
TimeDirective read_time_directive(std::string_view pattern, size_t& at) {
  constexpr size_t kWidest = 100'000;
  const auto next = [&] { return at < pattern.size() ? pattern[at] : '\0'; };
  TimeDirective directive;
  for (; next() != '\0' && contains("-_0^#", pattern.substr(at, 1)); ++at) {
    directive.unpadded = directive.unpadded || next() == '-';
    directive.upper = directive.upper || next() == '^';
    directive.swap_case = directive.swap_case || next() == '#';
    if (next() == '0' || next() == '_') directive.padding = next() == '0' ? '0' : ' ';
  }
  for (; is_digit(next()) && directive.width < kWidest; ++at)
    directive.width = directive.width * 10 + static_cast<size_t>(next() - '0');
  if (at == pattern.size() || is_digit(next()))
    throw Error("timestamp-format", "the format '{}' has an unfinished directive", pattern);
  for (; next() == ':'; ++at) ++directive.colons;
  if (directive.colons > 0 && (next() != 'z' || directive.colons > 3)) return {};
  if (next() == 'E' || next() == 'O') {
    const std::string_view modifiable = next() == 'E' ? "cCxXyY" : "deHkIlmMSuUVwWy";
    if (++at == pattern.size() || !contains(modifiable, pattern.substr(at, 1))) return {};
  }
  directive.letter = pattern[at++];
  return directive;
}

std::string padded_number(int64_t number, const TimeDirective& directive, size_t width, char padding = '0') {
  if (directive.unpadded) return std::to_string(number);
  if (directive.width != 0) width = directive.width;
  const bool zeros = (directive.padding != '\0' ? directive.padding : padding) == '0';
  return zeros ? fmt::format("{:0{}}", number, width) : fmt::format("{:{}}", number, width);
}

std::string padded_word(std::string_view word, const TimeDirective& directive) {
  const bool is_capitals = directive.letter == 'p' || directive.letter == 'Z';
  std::string text(word);
  if (directive.swap_case && is_capitals) {
    text = ascii_lower(text);
  } else if (directive.upper || (directive.swap_case && calendar::expansion_of(directive.letter).empty())) {
    text = ascii_upper(text);
  }
  if (!directive.unpadded && text.size() < directive.width)
    text.insert(0, directive.width - text.size(), directive.padding == '0' ? '0' : ' ');
  return text;
}

class TimeWriter {
 public:
  /// No `offset` means UTC by name.
  TimeWriter(const Timestamp& time, std::optional<int> offset) : time_(time), offset_(offset) {
    time_t local = 0;
    if (__builtin_add_overflow(time.whole_seconds(), offset.value_or(0), &local) ||
        gmtime_r(&local, &fields_) == nullptr) {
      throw Error("time-out-of-range", "the Timestamp is too far off to be written as a date");
    }
  }

  std::string write(std::string_view pattern) const {
    std::string text;
    for (size_t at = 0; at < pattern.size();) {
      const size_t start = at++;
      const std::optional<std::string> field =
          pattern[start] == '%' ? write(read_time_directive(pattern, at)) : std::nullopt;
      text += field ? std::string_view(*field) : pattern.substr(start, at - start);
    }
    return text;
  }

 private:
  /// For the week numbers, which the C library does get right.
  int64_t library_number(const char* format) const {
    std::array<char, 32> digits{};
    return strftime(digits.data(), digits.size(), format, &fields_) > 0 ? std::strtoll(digits.data(), nullptr, 10) : 0;
  }

  std::string fraction(size_t digits) const {
    std::string text =
        fmt::format("{:09}", static_cast<int64_t>(calendar::floor_modulo(time_.nanoseconds(), kNanosecondsPerSecond)));
    text.resize(digits, '0');
    return text;
  }

  std::string format_offset(const TimeDirective& directive) const {
    const int seconds = std::abs(offset_.value_or(0));
    std::string rest = fmt::format("{}{:02}", directive.colons == 0 ? "" : ":", seconds / 60 % 60);
    if (directive.colons == 2) rest += ":00";
    if (directive.colons == 3 && seconds % 3600 == 0) rest.clear();
    const char sign = offset_.value_or(0) < 0 || (!offset_ && directive.unpadded) ? '-' : '+';
    const size_t width = std::max(directive.width, rest.size() + 3) - rest.size();
    if (directive.padding == ' ') return fmt::format("{:>{}}{}", sign + std::to_string(seconds / 3600), width, rest);
    return fmt::format("{}{:0{}}{}", sign, seconds / 3600, width - 1, rest);
  }

  std::optional<std::string> write(const TimeDirective& directive) const {
    const int64_t year = fields_.tm_year + int64_t{1900};
    const int clock_hour = (fields_.tm_hour + 11) % 12 + 1;
    const std::string_view month = calendar::kMonthNames[fields_.tm_mon];
    const std::string_view day = calendar::kDayNames[fields_.tm_wday];
    switch (directive.letter) {
      case 'Y': return padded_number(year, directive, year < 0 ? 5 : 4);
      case 'C': return padded_number(calendar::floor_divide<int64_t>(year, 100), directive, 2);
      case 'y': return padded_number(calendar::floor_modulo<int64_t>(year, 100), directive, 2);
      case 'm': return padded_number(fields_.tm_mon + 1, directive, 2);
      case 'd': return padded_number(fields_.tm_mday, directive, 2);
      case 'e': return padded_number(fields_.tm_mday, directive, 2, ' ');
      case 'j': return padded_number(fields_.tm_yday + 1, directive, 3);
      case 'H': return padded_number(fields_.tm_hour, directive, 2);
      case 'k': return padded_number(fields_.tm_hour, directive, 2, ' ');
      case 'I': return padded_number(clock_hour, directive, 2);
      case 'l': return padded_number(clock_hour, directive, 2, ' ');
      case 'M': return padded_number(fields_.tm_min, directive, 2);
      case 'S': return padded_number(fields_.tm_sec, directive, 2);
      case 's': return padded_number(time_.whole_seconds(), directive, 1);
      case 'u': return padded_number((fields_.tm_wday + 6) % 7 + 1, directive, 1);
      case 'w': return padded_number(fields_.tm_wday, directive, 1);
      case 'G': return padded_number(library_number("%G"), directive, 4);
      case 'g': return padded_number(calendar::floor_modulo<int64_t>(library_number("%G"), 100), directive, 2);
      case 'V': return padded_number(library_number("%V"), directive, 2);
      case 'U': return padded_number(library_number("%U"), directive, 2);
      case 'W': return padded_number(library_number("%W"), directive, 2);
      case 'L': return fraction(directive.width != 0 ? directive.width : 3);
      case 'N': return fraction(directive.width != 0 ? directive.width : 9);
      case 'z': return format_offset(directive);
      case 'Z': return offset_ ? "" : padded_word("UTC", directive);
      case 'B': return padded_word(month, directive);
      case 'b':
      case 'h': return padded_word(month.substr(0, 3), directive);
      case 'A': return padded_word(day, directive);
      case 'a': return padded_word(day.substr(0, 3), directive);
      case 'p': return padded_word(fields_.tm_hour < 12 ? "AM" : "PM", directive);
      case 'P': return padded_word(fields_.tm_hour < 12 ? "am" : "pm", directive);
      case 'n': return padded_word("\n", directive);
      case 't': return padded_word("\t", directive);
      case '%': return padded_word("%", directive);
      default: break;
    }
    const std::string_view expansion = calendar::expansion_of(directive.letter);
    return expansion.empty() ? std::nullopt : std::optional(padded_word(write(expansion), directive));
  }

  const Timestamp& time_;
  std::optional<int> offset_;
  tm fields_{};
};

}  // namespace

std::string Timestamp::format(std::string_view pattern, std::string_view zone) const {
  if (zone.empty() || zone == "-00:00") return TimeWriter(*this, std::nullopt).write(pattern);
  const int offset = calendar::floor_divide(calendar::zone_offset(zone), 60) * 60;
  if (std::abs(offset) >= calendar::kSecondsPerDay)
    throw Error("time-zone-unknown", "the offset '{}' is a day or more", zone);
  return TimeWriter(*this, offset).write(pattern);
}

std::string Timestamp::to_string() const { return format("%FT%T.%N %Z"); }

}  // namespace bunraku
