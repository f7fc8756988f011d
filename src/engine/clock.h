#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace bunraku::engine {

/// The time of day.
timespec now();

/// Measures seconds from its construction, whatever happens to the time of day.
class Stopwatch {
 public:
  Stopwatch();
  double seconds() const;

 private:
  timespec start_{};
};

// All in local time.
/// "2026-01-31T09:05:00.123456789+01:00", as reports have it.
std::string report_time(timespec time);
/// "2026-01-31 09:05:00.123456789 +01:00", a YAML timestamp.
std::string yaml_time(timespec time);
/// "2026-01-31 09:05:00 +0100", as Ruby prints a time.
std::string ruby_time(time_t time);

/// With `strftime`'s format.
std::string format_local(time_t time, const char* format);
std::string format_utc(time_t time, const char* format);

/// Reads any of the forms above, or one that stops early, down to the date alone. Without a zone it is local time.
std::optional<time_t> parse_time(std::string_view text);

/// Sleeps, but returns early if the run is told to stop.
void pause_for(double seconds);

}  // namespace bunraku::engine
