#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

// Reading the clocks, and writing and parsing times. The language's Timestamp has its own formats, in value/time.h.
namespace bunraku {

/// Milliseconds since 1970.
using EpochMillis = int64_t;

/// The time of day.
timespec now();
EpochMillis epoch_millis(timespec time = now());

/// Seconds since some moment in the past, whatever happens to the time of day.
double monotonic_seconds();

/// Measures monotonic seconds from its construction.
class Stopwatch {
 public:
  double seconds() const { return monotonic_seconds() - start_; }

 private:
  double start_ = monotonic_seconds();
};

/// With `strftime`'s format.
std::string format_local(time_t time, const char* format);
std::string format_utc(time_t time, const char* format);

/// "2026-01-31T09:05:00.123456789+01:00", in local time, as reports have it.
std::string report_time(timespec time);
/// "2026-01-31 09:05:00.123456789 +01:00", a YAML timestamp in local time.
std::string yaml_time(timespec time);
/// "2026-01-31 09:05:00 +0100", in local time, as Ruby prints a time.
std::string ruby_time(time_t time);
/// Parses those three forms leniently, or one that stops early, down to the date alone. Without a zone it is local
/// time.
std::optional<time_t> parse_time(std::string_view string);

/// "2026-01-31T08:05:00.123Z", as the store and PuppetDB write a time. Such strings sort in the order of time.
std::string iso_time(EpochMillis time);
/// Parses ISO 8601 strictly, with any fraction and zone, or a date alone. Without a zone it is UTC.
std::optional<EpochMillis> parse_iso_time(std::string_view string);

/// "Sat, 31 Jan 2026 08:05:00 GMT". Parsing ignores what follows the seconds.
std::string http_date(time_t time);
std::optional<time_t> parse_http_date(const std::string& header);

}  // namespace bunraku
