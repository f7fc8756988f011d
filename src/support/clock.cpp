#include "support/clock.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "support/text.h"

namespace bunraku {
namespace {

std::string format_fields(const tm& fields, const char* format) {
  char buffer[128];
  return {buffer, strftime(buffer, sizeof buffer, format, &fields)};
}

/// A run's records have thousands of times within a few seconds, so the strings of some seconds are kept.
std::string precise_time(timespec time, char separator, std::string_view before_zone) {
  static std::array<std::pair<time_t, std::string>, 31> known;
  auto& [second, string] = known.at(static_cast<size_t>(time.tv_sec) % known.size());
  if (string.empty() || second != time.tv_sec) {
    second = time.tv_sec;
    string = format_local(second, "%F%T%z");
  }
  const std::string_view whole = string;
  std::string text;
  text.reserve(40);
  text.append(whole.substr(0, 10)).append(1, separator).append(whole.substr(10, 8));
  // The leading 1 keeps the zeros, and then makes way for the point.
  const size_t point = text.size();
  text += std::to_string(1'000'000'000 + time.tv_nsec);
  text[point] = '.';
  text.append(before_zone).append(whole.substr(18, 3)).append(":").append(whole.substr(21));
  return text;
}

/// Consumes an ISO 8601 time from the left, field by field.
class IsoTimeReader {
 public:
  explicit IsoTimeReader(std::string_view string) : rest_(string) {}

  bool take(std::string_view one_of) {
    if (rest_.empty() || !contains(one_of, rest_.front())) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// A number of exactly `digits` digits, after any `separator`.
  int number(std::string_view separator, int digits, int least, int most) {
    take(separator);
    int value = 0;
    for (int i = 0; i < digits; ++i) value = (value * 10) + digit();
    valid_ = valid_ && value >= least && value <= most;
    return value;
  }

  int milliseconds() {
    int value = 0;
    if (!take(".,")) return value;
    for (int weight = 100; at_digit(); weight /= 10) value += weight * digit();
    return value;
  }

  int minutes_east() {
    take(" ");
    const int sign = take("+") ? 1 : take("-") ? -1 : 0;
    if (sign == 0) {
      if (!take("Zz")) rest_ = without_prefix(rest_, "UTC");
      return 0;
    }
    const int hours = number("", 2, 0, 23);
    return sign * ((hours * 60) + (rest_.empty() ? 0 : number(":", 2, 0, 59)));
  }

  bool well_formed() const { return valid_ && rest_.empty(); }

 private:
  bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }

  int digit() {
    valid_ = valid_ && at_digit();
    if (!at_digit()) return 0;
    const int value = rest_.front() - '0';
    rest_.remove_prefix(1);
    return value;
  }

  std::string_view rest_;
  bool valid_ = true;
};

}  // namespace

timespec now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time;
}

EpochMillis epoch_millis(timespec time) { return (EpochMillis{time.tv_sec} * 1000) + (time.tv_nsec / 1'000'000); }

double monotonic_seconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

std::string format_local(time_t time, const char* format) {
  tm fields{};
  localtime_r(&time, &fields);
  return format_fields(fields, format);
}

std::string format_utc(time_t time, const char* format) {
  tm fields{};
  gmtime_r(&time, &fields);
  return format_fields(fields, format);
}

std::string report_time(timespec time) { return precise_time(time, 'T', ""); }
std::string yaml_time(timespec time) { return precise_time(time, ' ', " "); }
std::string ruby_time(time_t time) { return format_local(time, "%F %T %z"); }

std::optional<time_t> parse_time(std::string_view string) {
  const std::string whole(trim(string));
  tm fields{};
  const char* rest = strptime(whole.c_str(), "%Y-%m-%d", &fields);
  if (rest == nullptr) return std::nullopt;
  if (*rest == 'T') ++rest;
  for (const char* part : {" %H:%M", ":%S"}) {
    if (const char* after = strptime(rest, part, &fields)) rest = after;
  }
  while (*rest == '.' || is_digit(*rest)) ++rest;
  const std::string_view zone = trim(rest);
  if (zone.empty()) {
    fields.tm_isdst = -1;
    return mktime(&fields);
  }
  if (zone != "UTC" && strptime(rest, " %z", &fields) == nullptr) return std::nullopt;
  const time_t offset = fields.tm_gmtoff;
  return timegm(&fields) - offset;
}

std::string iso_time(EpochMillis time) {
  constexpr EpochMillis kEndOfYear9999 = 253'402'300'799'999;
  time = std::clamp<EpochMillis>(time, 0, kEndOfYear9999);
  const time_t seconds = time / 1000;
  tm utc{};
  gmtime_r(&seconds, &utc);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                     utc.tm_hour, utc.tm_min, utc.tm_sec, time % 1000);
}

// Timestamp::parse, which tries its formats in turn, and `timegm` are too slow for the status of 100,000 nodes.
std::optional<EpochMillis> parse_iso_time(std::string_view string) {
  IsoTimeReader reader(string);
  const int year = reader.number("", 4, 0, 9999);
  const int month = reader.number("-", 2, 1, 12);
  const int day = reader.number("-", 2, 1, 31);
  int seconds = 0;
  if (reader.take("Tt ")) {
    seconds = reader.number("", 2, 0, 23) * 3600;
    seconds += reader.number(":", 2, 0, 59) * 60;
    if (reader.take(":")) seconds += reader.number("", 2, 0, 60);
  }
  const EpochMillis fraction = reader.milliseconds();
  const EpochMillis minutes_east = reader.minutes_east();
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!reader.well_formed() || !date.ok()) return std::nullopt;
  const EpochMillis days = std::chrono::sys_days(date).time_since_epoch().count();
  return (((days * 86'400) + seconds - (minutes_east * 60)) * 1000) + fraction;
}

std::string http_date(time_t time) { return format_utc(time, "%a, %d %b %Y %T GMT"); }

std::optional<time_t> parse_http_date(const std::string& header) {
  tm fields{};
  if (strptime(header.c_str(), "%a, %d %b %Y %T", &fields) == nullptr) return std::nullopt;
  return timegm(&fields);
}

}  // namespace bunraku
