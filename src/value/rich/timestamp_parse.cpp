// Ruby's `strptime`, as far as Puppet uses what it finds: a date by year, month and day, a time of day and a zone.

#include <ctime>
#include <span>

#include "support/error.h"
#include "support/text.h"
#include "value/rich/calendar.h"

namespace bunraku {
namespace {

constexpr std::string_view kStampFormats[] = {"%FT%T.%N", "%FT%T", "%F %T.%N", "%F %T", "%F"};

struct NumberDirective {
  char letter;
  char field;  ///< The directive whose meaning it shares, or '-' if what it says is ignored.
  size_t digits;
  int least;
  int most;
};

constexpr NumberDirective kNumberDirectives[] = {
    {'m', 'm', 2, 1, 12}, {'d', 'd', 2, 1, 31}, {'e', 'd', 2, 1, 31},  {'H', 'H', 2, 0, 24}, {'k', 'H', 2, 0, 24},
    {'I', 'H', 2, 1, 12}, {'l', 'H', 2, 1, 12}, {'M', 'M', 2, 0, 59},  {'S', 'S', 2, 0, 60}, {'y', 'y', 2, 0, 99},
    {'C', 'C', 2, 0, 99}, {'g', '-', 2, 0, 99}, {'V', '-', 2, 1, 53},  {'U', '-', 2, 0, 53}, {'W', '-', 2, 0, 53},
    {'u', '-', 1, 1, 7},  {'w', '-', 1, 0, 6},  {'j', '-', 3, 1, 366},
};

class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  bool read_all(std::string_view pattern) { return read(pattern) && rest_.empty(); }
  std::optional<int> offset() const { return offset_; }

  /// Nothing if no year was read, or the time of day is past midnight.
  std::optional<Nanoseconds> result() const {
    if (!year_) return std::nullopt;
    tm fields = fields_;
    fields.tm_year = *year_ + (short_year_ ? century_.value_or(*year_ >= 69 ? 19 : 20) * 100 : 0) - 1900;
    if (afternoon_) fields.tm_hour = fields.tm_hour % 12 + (*afternoon_ ? 12 : 0);
    if (fields.tm_hour == 24 && (fields.tm_min != 0 || fields.tm_sec != 0)) return std::nullopt;
    return timegm(&fields) * kNanosecondsPerSecond + fraction_;
  }

 private:
  bool skip(std::string_view word) {
    if (!equals_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip_space() {
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
  }

  std::string_view take_digits(size_t most) {
    size_t count = 0;
    while (count < most && count < rest_.size() && is_digit(rest_[count])) ++count;
    const std::string_view digits = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return digits;
  }

  std::optional<int> take_number(size_t most) {
    const std::string_view digits = take_digits(most);
    return digits.empty() ? std::nullopt : std::optional(std::stoi(std::string(digits)));
  }

  /// The position of the name, written in full or as three letters.
  std::optional<int> take_name(std::span<const std::string_view> names) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (skip(names[i]) || skip(names[i].substr(0, 3))) return static_cast<int>(i);
    }
    return std::nullopt;
  }

  bool read_number(const NumberDirective& directive) {
    const bool may_have_space = contains("deHkIlUW", directive.letter);
    const std::optional<int> number = take_number(may_have_space && skip(" ") ? 1 : directive.digits);
    if (!number || *number < directive.least || *number > directive.most) return false;
    switch (directive.field) {
      case 'm': fields_.tm_mon = *number - 1; break;
      case 'd': fields_.tm_mday = *number; break;
      case 'H': fields_.tm_hour = *number; break;
      case 'M': fields_.tm_min = *number; break;
      case 'S': fields_.tm_sec = *number; break;
      case 'C': century_ = number; break;
      case 'y':
        year_ = number;
        short_year_ = true;
        break;
      default: break;
    }
    return true;
  }

  bool read_year(bool before_number) {
    const bool negative = !skip("+") && skip("-");
    year_ = take_number(before_number ? 4 : 9);
    short_year_ = false;
    if (year_ && negative) year_ = -*year_;
    return year_.has_value();
  }

  bool read_fraction(size_t most) {
    std::string digits(take_digits(most));
    if (digits.empty()) return false;
    digits.resize(9, '0');
    fraction_ = std::stoi(digits);
    return true;
  }

  bool read_meridian() {
    afternoon_ = skip("pm") || skip("p.m.");
    return *afternoon_ || skip("am") || skip("a.m.");
  }

  /// A number that runs straight into another has its usual width; otherwise it takes all the digits there are.
  bool read_directive(char letter, bool before_number) {
    switch (letter) {
      case 'Y': return read_year(before_number);
      case 'G': return !take_digits(before_number ? 4 : SIZE_MAX).empty();
      case 's':
      case 'Q': return !take_digits(SIZE_MAX).empty();
      case 'L': return read_fraction(before_number ? 3 : SIZE_MAX);
      case 'N': return read_fraction(before_number ? 9 : SIZE_MAX);
      case 'A':
      case 'a': return take_name(calendar::kDayNames).has_value();
      case 'B':
      case 'b':
      case 'h': return (fields_.tm_mon = take_name(calendar::kMonthNames).value_or(-1)) >= 0;
      case 'P':
      case 'p': return read_meridian();
      case 'Z':
      case 'z': return (offset_ = calendar::read_zone(rest_)).has_value();
      case 'n':
      case 't': skip_space(); return true;
      case '+': return read("%a %b %e %H:%M:%S %Z %Y");
      case '%': return skip("%");
      default: break;
    }
    for (const NumberDirective& directive : kNumberDirectives) {
      if (directive.letter == letter) return read_number(directive);
    }
    const std::string_view expansion = calendar::expansion_of(letter);
    return expansion.empty() ? skip(std::string{'%', letter}) : read(expansion);
  }

  static bool starts_with_number(std::string_view pattern) {
    if (!pattern.starts_with('%')) return !pattern.empty() && is_digit(pattern[0]);
    return pattern.size() > 1 && contains("CDdeFGgHIjkLlMmNQRrSsTUuVvWwXxYy", pattern.substr(1, 1));
  }

  bool read(std::string_view pattern) {
    while (!pattern.empty()) {
      const char c = pattern[0];
      const size_t letter = c == '%' ? pattern.find_first_not_of("-0_^#:EO", 1) : std::string_view::npos;
      if (letter != std::string_view::npos) {
        if (!read_directive(pattern[letter], starts_with_number(pattern.substr(letter + 1)))) return false;
        pattern.remove_prefix(letter);
      } else if (is_space(c)) {
        skip_space();
      } else if (!rest_.starts_with(c) || !skip({&c, 1})) {
        return false;
      }
      pattern.remove_prefix(1);
    }
    return true;
  }

  std::string_view rest_;
  tm fields_{.tm_mday = 1};
  std::optional<int> year_;
  bool short_year_ = false;
  std::optional<int> century_;
  std::optional<bool> afternoon_;
  int fraction_ = 0;
  std::optional<int> offset_;
};

std::vector<std::string> default_stamp_formats(bool with_zone) {
  std::vector<std::string> formats(std::begin(kStampFormats), std::end(kStampFormats));
  if (with_zone) {
    for (const std::string_view format : kStampFormats) formats.push_back(std::string(format) + " %Z");
  }
  return formats;
}

}  // namespace

Value Timestamp::parse(std::string_view text, const std::vector<std::string>& formats, std::string_view zone) {
  const std::vector<std::string> tried = formats.empty() ? default_stamp_formats(zone.empty()) : formats;
  for (const std::string& pattern : tried) {
    TimeReader reader(text);
    if (!reader.read_all(pattern) || (reader.offset() && !zone.empty())) continue;
    const std::optional<Nanoseconds> local = reader.result();
    if (!local) break;
    const int offset = zone.empty() ? reader.offset().value_or(0) : calendar::zone_offset(zone);
    return Value::make<Timestamp>(*local - offset * kNanosecondsPerSecond);
  }
  throw Error("timestamp-text", "cannot read '{}' as a Timestamp", text)
      .note("formats tried: " + join(tried, ", "))
      .note("a format must give the year, and cannot give the zone if an argument does");
}

}  // namespace bunraku
