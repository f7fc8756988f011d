#include "engine/clock.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/signals.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

constexpr double kNanosecondsInSecond = 1e9;

std::string format_fields(const tm& fields, const char* format) {
  char buffer[128];
  return {buffer, strftime(buffer, sizeof buffer, format, &fields)};
}

/// A report stamps thousands of things within one second, so the last second's text is kept.
std::string precise_time(timespec time, char separator, std::string_view before_zone) {
  static time_t last_second = -1;
  static std::string last_text;
  if (time.tv_sec != last_second) {
    last_second = time.tv_sec;
    last_text = format_local(time.tv_sec, "%F%T%z");
  }
  const std::string_view text = last_text;
  return fmt::format("{}{}{}.{:09}{}{}:{}", text.substr(0, 10), separator, text.substr(10, 8), time.tv_nsec,
                     before_zone, text.substr(18, 3), text.substr(21));
}

}  // namespace

timespec now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time;
}

Stopwatch::Stopwatch() { clock_gettime(CLOCK_MONOTONIC, &start_); }

double Stopwatch::seconds() const {
  const timespec end = Stopwatch().start_;
  return static_cast<double>(end.tv_sec - start_.tv_sec) +
         (static_cast<double>(end.tv_nsec - start_.tv_nsec) / kNanosecondsInSecond);
}

std::string report_time(timespec time) { return precise_time(time, 'T', ""); }
std::string yaml_time(timespec time) { return precise_time(time, ' ', " "); }
std::string ruby_time(time_t time) { return format_local(time, "%F %T %z"); }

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

std::optional<time_t> parse_time(std::string_view text) {
  const std::string whole(trim(text));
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

void pause_for(double seconds) {
  constexpr double kLongestPause = 1e9;
  double whole = 0;
  const double fraction = std::modf(std::clamp(seconds, 0.0, kLongestPause), &whole);
  timespec left{.tv_sec = static_cast<time_t>(whole), .tv_nsec = static_cast<long>(fraction * kNanosecondsInSecond)};
  while (!stop_requested() && nanosleep(&left, &left) != 0) {
  }
}

}  // namespace bunraku::engine
