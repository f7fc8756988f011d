#include "store/query/formats.h"

#include <cmath>

#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::pql {
namespace {

struct TimePattern {
  std::string_view name;
  const char* strftime;  ///< Null for one that is refused, but starts as another does.
  size_t width = 0;      ///< A word is padded to this, and a number is cut to it.
};

// Each comes before any that it starts with.
constexpr TimePattern kTimePatterns[] = {
    {"Y,YYY", nullptr}, {"IDDD", nullptr}, {"DDD", "%j"},  {"MONTH", "%B", 9}, {"MON", "%b"},  {"DAY", "%A", 9},
    {"DY", "%a"},       {"AM", "%p"},      {"PM", "%p"},   {"HH24", "%H"},     {"HH12", "%I"}, {"HH", "%I"},
    {"MI", "%M"},       {"SSSS", nullptr}, {"SS", "%S"},   {"MS", ""},         {"US", ""},     {"YYYY", "%Y"},
    {"YYY", "%Y", 3},   {"YY", "%Y", 2},   {"Y", "%Y", 1}, {"IYYY", "%G"},     {"IW", "%V"},   {"ID", "%u"},
    {"MM", "%m"},       {"DD", "%d"},      {"D", "%w"},    {"Q", "%m"},
};

Error unknown_format(std::string_view rest, std::string_view advice) {
  return Error("query-unsupported", "to_string() does not support the format at '{}'",
               rest.substr(0, utf8::offset_of(rest, 10)))
      .note(std::string(advice));
}

/// All in capitals or all without; a name may also have just its first.
bool is_spelling_of(std::string_view written, std::string_view name) {
  const std::string lower = ascii_lower(name);
  const bool is_name = name.starts_with("MON") || name == "DAY" || name == "DY";
  return written == name || written == lower || (is_name && written == capitalize_segments(lower));
}

std::string time_part(EpochMillis time, const TimePattern& pattern, std::string_view written, bool unpadded) {
  const EpochMillis millis = ((time % 1000) + 1000) % 1000;
  if (pattern.name == "MS" || pattern.name == "US")
    return fmt::format("{:03}{}", millis, pattern.name == "US" ? "000" : "");
  std::string text = format_utc((time - millis) / 1000, pattern.strftime);
  if (pattern.name == "D") return std::to_string(std::stoi(text) + 1);
  if (pattern.name == "Q") return std::to_string((std::stoi(text) + 2) / 3);
  if (is_numeral(text)) {
    if (pattern.width > 0 && text.size() > pattern.width) text.erase(0, text.size() - pattern.width);
    return unpadded ? std::to_string(std::stoi(text)) : text;
  }
  if (!unpadded && text.size() < pattern.width) text.resize(pattern.width, ' ');
  return is_lower(written[0]) ? ascii_lower(text) : is_upper(written[1]) ? ascii_upper(text) : text;
}

}  // namespace

std::string formatted_time(EpochMillis time, std::string_view format) {
  constexpr std::string_view kAdvice = "put letters that stand for themselves in double quotes";
  if (contains(format, '\\')) throw unknown_format(format.substr(format.find('\\')), kAdvice);
  std::string text;
  bool quoted = false;
  while (!format.empty()) {
    if (format[0] == '"' || quoted || !is_alpha(format[0])) {
      quoted = quoted != (format[0] == '"');
      if (format[0] != '"') text += format[0];
      format.remove_prefix(1);
      continue;
    }
    const bool unpadded = is_spelling_of(format.substr(0, 2), "FM");
    const std::string_view rest = format.substr(unpadded ? 2 : 0);
    const TimePattern* pattern = find_where(kTimePatterns, [&](const TimePattern& known) {
      return is_spelling_of(rest.substr(0, known.name.size()), known.name);
    });
    if (pattern == nullptr || pattern->strftime == nullptr) throw unknown_format(format, kAdvice);
    text += time_part(time, *pattern, rest, unpadded);
    format = rest.substr(pattern->name.size());
  }
  return text;
}

std::string formatted_number(long double number, std::string_view format) {
  const std::string_view mask = without_prefix(format, "FM");
  if (!consists_of(mask, [](char c) { return c == '9' || c == '0'; })) {
    throw unknown_format(format, "for a number, write a 9 or a 0 for each digit, perhaps after FM");
  }
  const long double whole = std::round(number);
  std::string digits = fmt::format("{:.0f}", std::abs(whole));
  const size_t least = mask.size() - std::min(mask.find('0'), mask.size());
  if (digits.size() > mask.size()) digits.assign(mask.size(), '#');
  if (digits.size() < least) digits.insert(0, least - digits.size(), '0');
  if (whole < 0) digits.insert(0, "-");
  return mask.size() < format.size() ? digits : std::string(mask.size() + 1 - digits.size(), ' ') + digits;
}

}  // namespace bunraku::pql
