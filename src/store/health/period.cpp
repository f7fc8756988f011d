#include "store/health/period.h"

#include <algorithm>
#include <optional>

#include "support/error.h"
#include "support/number_text.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::health {
namespace {

constexpr std::pair<char, EpochMillis> kDurationUnits[] = {{'s', 1000}, {'m', 60'000},   {'h', kHour},
                                                           {'d', kDay}, {'w', 7 * kDay}, {'y', 365 * kDay}};

/// At most kEndOfTime.
std::optional<EpochMillis> duration_in(std::string_view text) {
  EpochMillis total = 0;
  do {
    const auto digits = static_cast<size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    const std::optional<int64_t> count = plain_integer(text.substr(0, digits));
    if (!count || digits == text.size()) return std::nullopt;
    const auto* unit = find_where(kDurationUnits, [&](const auto& one) { return one.first == text[digits]; });
    if (unit == nullptr) return std::nullopt;
    total = std::min(kEndOfTime, total + (std::min(*count, kEndOfTime / unit->second + 1) * unit->second));
    text.remove_prefix(digits + 1);
  } while (!text.empty());
  return total;
}

/// `parse_time` knows the local zone, but would take "2026-01-3 nonsense", which `parse_iso_time` does not.
std::optional<EpochMillis> calendar_time_in(std::string_view text) {
  constexpr size_t kDateSize = 10;
  const std::optional<EpochMillis> as_utc = parse_iso_time(text);
  if (!as_utc || text.size() < kDateSize || text[4] != '-') return std::nullopt;
  if (text.find_first_of("Zz+-U", kDateSize) != std::string_view::npos) return as_utc;
  const std::optional<time_t> local = parse_time(format_utc(*as_utc / 1000, "%F %T"));
  return local ? std::optional((EpochMillis{*local} * 1000) + (*as_utc % 1000)) : std::nullopt;
}

std::optional<EpochMillis> moment_in(std::string_view text, EpochMillis now) {
  if (const auto duration = duration_in(text)) return now - *duration;
  const std::string today = format_local(now / 1000, "%F");
  // From noon, since a day may have 23 or 25 hours.
  const EpochMillis noon = calendar_time_in(today + " 12:00").value_or(now);
  const std::string yesterday = format_local((noon - kDay) / 1000, "%F");
  if (text == "now") return now;
  if (text == "today" || text == "yesterday") return calendar_time_in(text == "today" ? today : yesterday);
  const size_t colon = text.find(':');
  if (colon != 1 && colon != 2) return calendar_time_in(text);
  const auto on = [&](const std::string& day) {
    return calendar_time_in(fmt::format("{} {}{}", day, colon == 1 ? "0" : "", text));
  };
  const std::optional<EpochMillis> time = on(today);
  return time > now ? on(yesterday) : time;
}

}  // namespace

EpochMillis parse_moment(std::string_view text, EpochMillis now) {
  if (const auto moment = moment_in(trim(text), now)) return std::clamp<EpochMillis>(*moment, 0, kEndOfTime);
  throw Error("selector-malformed", "'{}' is neither a duration nor a time", text)
      .note("the forms are 90m, 12h, 2d, 22:00, yesterday, 2026-01-31 and '2026-01-31 22:00'");
}

std::string time_ago(EpochMillis then, EpochMillis now) {
  if (then == 0) return "never";
  constexpr std::pair<int64_t, std::string_view> kUnits[] = {
      {86'400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}};
  for (const auto& [seconds, unit] : kUnits) {
    const int64_t count = (now - then) / 1000 / seconds;
    if (count > 0) return counted(count, unit) + " ago";
  }
  return "just now";
}

Period Period::parse(std::string_view since, std::string_view until, EpochMillis now) {
  const Period period{since.empty() ? 0 : parse_moment(since, now),
                      until.empty() ? kEndOfTime : parse_moment(until, now)};
  if (period.since < period.until || since.empty() || until.empty()) return period;
  throw Error("selector-malformed", "no time is both since {} and until {}", since, until);
}

}  // namespace bunraku::health
