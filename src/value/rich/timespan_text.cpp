// Parsing and formatting Timespans.

#include <algorithm>

#include "support/error.h"
#include "support/number_text.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/rich/calendar.h"

namespace bunraku {
namespace {

struct SpanUnit {
  char letter;
  int64_t nanoseconds;
  int64_t per_larger_unit;
  size_t digits;

  bool is_fraction() const { return nanoseconds < kNanosecondsPerSecond; }
};

/// From the largest down.
constexpr SpanUnit kSpanUnits[] = {
    {'D', 86'400'000'000'000, 0, 1}, {'H', 3'600'000'000'000, 24, 2}, {'M', 60'000'000'000, 60, 2},
    {'S', 1'000'000'000, 60, 2},     {'L', 1'000'000, 1000, 3},       {'N', 1, 1'000'000'000, 9},
};

constexpr std::string_view kSpanFormats[] = {"%D-%H:%M:%S.%-N", "%H:%M:%S.%-N", "%M:%S.%-N", "%S.%-N",
                                             "%D-%H:%M:%S",     "%H:%M:%S",     "%D-%H:%M",  "%S"};

/// Literal text, and then perhaps a number.
struct SpanField {
  std::string text;
  const SpanUnit* unit = nullptr;
  char padding = '0';  ///< '0', '_' for spaces, or '-' for none.
  std::optional<size_t> width;
  bool is_total = false;  ///< The largest unit in a format also counts all that is above it.
};

/// Reads what follows a percent sign.
void read_span_directive(std::string_view pattern, size_t& at, SpanField& field) {
  constexpr size_t kWidest = 1000;
  if (at < pattern.size() && contains("-_0", pattern.substr(at, 1))) field.padding = pattern[at++];
  for (; at < pattern.size() && is_digit(pattern[at]) && field.width < kWidest; ++at) {
    field.width = field.width.value_or(0) * 10 + static_cast<size_t>(pattern[at] - '0');
  }
  const char letter = at < pattern.size() ? pattern[at++] : '\0';
  if (letter == '%') {
    field = {.text = field.text + '%'};
    return;
  }
  field.unit = find_where(kSpanUnits, [&](const SpanUnit& unit) { return unit.letter == letter; });
  if (field.unit == nullptr) {
    throw Error("timespan-format", "'{}' is not a format for a Timespan", pattern)
        .note("the directives are %D, %H, %M, %S, %L, %N and %%");
  }
}

std::vector<SpanField> read_span_format(std::string_view pattern) {
  std::vector<SpanField> fields(1);
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at++];
    if (c != '%') {
      fields.back().text += c;
      continue;
    }
    read_span_directive(pattern, at, fields.back());
    if (fields.back().unit != nullptr) fields.emplace_back();
  }
  const auto largest = std::min_element(fields.begin(), fields.end() - 1,
                                        [](const SpanField& a, const SpanField& b) { return a.unit < b.unit; });
  largest->is_total = true;
  return fields;
}

int64_t power_of_ten(size_t exponent) { return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1); }

std::string write_span_field(const SpanField& field, Nanoseconds count) {
  const size_t width = field.width.value_or(field.unit->digits);
  const int64_t coarsening = field.unit->letter == 'N' && width < 9 ? power_of_ten(9 - width) : 1;
  count /= Nanoseconds{field.unit->nanoseconds} * coarsening;
  if (!field.is_total && field.unit->per_larger_unit != 0) count %= field.unit->per_larger_unit / coarsening;
  std::string digits = fmt::format("{}", count);

  // Puppet writes a fraction as a plain number, without its leading zeros, and pads it on the right.
  const bool fraction = field.unit->is_fraction();
  if (fraction && !field.is_total && field.padding != '0')
    digits.erase(std::max<size_t>(digits.find_last_not_of('0') + 1, 1));
  if (field.padding == '-' || digits.size() >= width) return digits;
  const std::string padding(width - digits.size(), fraction || field.padding == '_' ? ' ' : '0');
  return fraction ? digits + padding : padding + digits;
}

std::string span_field_regexp(const SpanField& field) {
  const std::string_view digit = field.padding == '_' ? "[0-9\\s]" : "[0-9]";
  if (field.width) return fmt::format("({}{{{}{}}})", digit, field.padding == '-' ? "1," : "", *field.width);
  if (field.is_total) return field.padding == '_' ? "\\s*([0-9]+)" : "([0-9]+)";
  return fmt::format("({}{{1,{}}})", digit, field.unit->digits);
}

std::optional<Nanoseconds> read_span(std::string_view text, std::string_view pattern) {
  const std::vector<SpanField> fields = read_span_format(pattern);
  std::string source = "\\A-?";
  for (const SpanField& field : fields)
    source += Regex::escape(field.text) + (field.unit != nullptr ? span_field_regexp(field) : "\\z");
  const std::optional<Match> match = Regex::get(source).search(text);
  if (!match) return std::nullopt;

  Nanoseconds total = 0;
  for (size_t i = 0; i + 1 < fields.size(); ++i) {
    const std::string_view group = match->group(i + 1).value_or("");
    const std::string_view digits = trim(group);
    const std::optional<int64_t> number = ruby_integer(digits, 10);
    const bool fraction = fields[i].unit->is_fraction();
    if (!number || !group.ends_with(digits) || (fraction && fields[i].is_total)) return std::nullopt;
    total += Nanoseconds{*number} *
             (fraction ? power_of_ten(9 - std::min<size_t>(digits.size(), 9)) : fields[i].unit->nanoseconds);
  }
  return calendar::checked(text.starts_with('-') ? -total : total);
}

}  // namespace

Value Timespan::parse(std::string_view text, const std::vector<std::string>& formats) {
  const auto tried =
      formats.empty() ? std::vector<std::string>(std::begin(kSpanFormats), std::end(kSpanFormats)) : formats;
  for (const std::string& pattern : tried) {
    if (const std::optional<Nanoseconds> count = read_span(text, pattern)) return Value::make<Timespan>(*count);
  }
  throw Error("timespan-text", "cannot read '{}' as a Timespan", text).note("formats tried: " + join(tried, ", "));
}

std::string Timespan::format(std::string_view pattern) const {
  const bool negative = nanoseconds() < 0;
  std::string text = negative ? "-" : "";
  for (const SpanField& field : read_span_format(pattern)) {
    text += field.text;
    if (field.unit != nullptr) text += write_span_field(field, negative ? -nanoseconds() : nanoseconds());
  }
  return text;
}

std::string Timespan::to_string() const { return format(kSpanFormats[0]); }

}  // namespace bunraku
