#include "store/times.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>

#include "support/text.h"

namespace bunraku {
namespace {

/// The end of the year 9999: later times would not sort as text.
constexpr StoreTime kLatestStoreTime = 253'402'300'799'999;

/// Takes the text of a time from the left, piece by piece.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  bool take(std::string_view one_of) {
    if (rest_.empty() || std::find(one_of.begin(), one_of.end(), rest_.front()) == one_of.end()) return false;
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

/// Days since 1970. `timegm` would take a tenth of the time of a status page.
StoreTime days_since_epoch(int year, int month, int day) {
  constexpr int kDaysBeforeMonth[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const auto leap_days_through = [](int last) { return (last / 4) - (last / 100) + (last / 400); };
  const int leap_days = leap_days_through(month > 2 ? year : year - 1) - leap_days_through(1969);
  return ((year - 1970) * 365) + leap_days + kDaysBeforeMonth[month - 1] + day - 1;
}

StoreTime to_store_time(const timespec& time) {
  return (static_cast<StoreTime>(time.tv_sec) * 1000) + (time.tv_nsec / 1'000'000);
}

}  // namespace

StoreTime store_time_now() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return to_store_time(now);
}

StoreTime file_store_time(const std::string& path) {
  struct stat status{};
  const bool regular = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  return regular ? to_store_time(status.st_mtim) : store_time_now();
}

bool is_outdated(StoreTime time, StoreTime stored) {
  constexpr StoreTime kRecent = 3'600'000;
  const StoreTime now = store_time_now();
  // A time without a fraction may be any moment of its second.
  const StoreTime latest = time % 1000 == 0 ? time + 999 : time;
  return latest < (stored > now ? now - kRecent : stored);
}

std::string format_store_time(StoreTime time) {
  time = std::clamp<StoreTime>(time, 0, kLatestStoreTime);
  const time_t seconds = time / 1000;
  tm utc{};
  gmtime_r(&seconds, &utc);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                     utc.tm_hour, utc.tm_min, utc.tm_sec, time % 1000);
}

// Timestamp::parse tries its formats in turn, which is too slow for the status of 100,000 nodes.
std::optional<StoreTime> parse_store_time(std::string_view text) {
  TimeText reader(text);
  const int year = reader.number("", 4, 0, 9999);
  const int month = reader.number("-", 2, 1, 12);
  const int day = reader.number("-", 2, 1, 31);
  int seconds = 0;
  if (reader.take("Tt ")) {
    seconds = reader.number("", 2, 0, 23) * 3600;
    seconds += reader.number(":", 2, 0, 59) * 60;
    if (reader.take(":")) seconds += reader.number("", 2, 0, 60);
  }
  const StoreTime fraction = reader.milliseconds();
  const StoreTime minutes_east = reader.minutes_east();
  if (!reader.well_formed()) return std::nullopt;
  return (((days_since_epoch(year, month, day) * 86'400) + seconds - (minutes_east * 60)) * 1000) + fraction;
}

}  // namespace bunraku
