#include "engine/types/schedule.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "engine/attributes.h"
#include "engine/types/native_types.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

constexpr int64_t kMinute = 60;
constexpr int64_t kHour = 60 * kMinute;
constexpr int64_t kDay = 24 * kHour;
constexpr int64_t kWeek = 7 * kDay;
constexpr int64_t kMonth = 30 * kDay;

/// "2", "2:30" or "2:30:15" as seconds since midnight.
std::optional<int64_t> seconds_into_day(std::string_view text) {
  constexpr std::array<int64_t, 3> kUnits{kHour, kMinute, 1};
  constexpr std::array<int64_t, 3> kHighest{23, 59, 60};
  const std::vector<std::string_view> parts = split(trim(text), ":");
  if (parts.empty() || parts.size() > kUnits.size()) return std::nullopt;
  int64_t seconds = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::optional<int64_t> number = integer_in(Value::string(parts[i]));
    if (!number || *number > kHighest.at(i)) return std::nullopt;
    seconds += *number * kUnits.at(i);
  }
  return seconds;
}

/// From 0 for Sunday.
std::optional<size_t> weekday_number(std::string_view text) {
  constexpr std::array<Words, 7> kSpellings{"0 sun sunday",           "1 mon monday",         "2 tue tues tuesday",
                                            "3 wed wednes wednesday", "4 thu thurs thursday", "5 fri friday",
                                            "6 sat satur saturday"};
  for (size_t day = 0; day < kSpellings.size(); ++day) {
    if (has_word(kSpellings.at(day), ascii_lower(text))) return day;
  }
  return std::nullopt;
}

tm local_fields(time_t time) {
  tm fields{};
  localtime_r(&time, &fields);
  return fields;
}

class Schedule final : public Resource {
 public:
  using Resource::Resource;

  void configure() override {
    period_ = choice(*this, "period");
    by_number_ = choice(*this, "periodmatch") == "number";
    repeat_ = whole_number(*this, "repeat");
    if (by_number_ && repeat_ != 1) reject(*this, "repeat", "it must be 1 unless periodmatch is 'distance'");
    ranges_.clear();
    for (const std::string& range : strings_of(declared("range"))) {
      const std::vector<std::string_view> ends = split(range, "-");
      const auto start = ends.size() == 2 ? seconds_into_day(ends[0]) : std::nullopt;
      const auto end = ends.size() == 2 ? seconds_into_day(ends[1]) : std::nullopt;
      if (!start || !end) reject_value(*this, "range", "times of day such as '2 - 4' or '22:30 - 01:00:30'");
      ranges_.push_back({*start, *end});
    }
    weekdays_ = declared("weekday").is_undef() ? ~std::bitset<7>() : std::bitset<7>();
    for (const std::string& name : strings_of(declared("weekday"))) {
      const std::optional<size_t> day = weekday_number(name);
      if (!day) reject_value(*this, "weekday", "days of the week, by name or from 0 for Sunday");
      weekdays_.set(*day);
    }
  }

  bool allows(time_t previous, time_t now) const { return in_window(local_fields(now)) && period_over(previous, now); }

 private:
  struct Range {
    int64_t start;
    int64_t end;
  };

  /// A range that spans midnight belongs to the day on which it starts.
  bool in_window(const tm& now) const {
    const int64_t second = (now.tm_hour * kHour) + (now.tm_min * kMinute) + now.tm_sec;
    const bool today = weekdays_[now.tm_wday];
    const bool yesterday = weekdays_[(now.tm_wday + 6) % 7];
    if (ranges_.empty()) return today;
    return std::any_of(ranges_.begin(), ranges_.end(), [&](const Range& range) {
      if (range.start < range.end) return today && second >= range.start && second <= range.end;
      return second >= range.start ? today : yesterday && second <= range.end;
    });
  }

  bool period_over(time_t previous, time_t now) const {
    if (period_.empty() || period_ == "never") return period_.empty();
    const tm then = local_fields(previous);
    const tm today = local_fields(now);
    const auto over = [&](int64_t length, bool number_differs) {
      return by_number_ ? number_differs : now - previous >= length / repeat_;
    };
    if (period_ == "hourly") return over(kHour, then.tm_hour != today.tm_hour);
    if (period_ == "daily") return over(kDay, then.tm_mday != today.tm_mday);
    if (period_ == "weekly") return over(kWeek, then.tm_wday > today.tm_wday || now - previous > kWeek);
    return over(kMonth, then.tm_mon != today.tm_mon);
  }

  std::string_view period_;
  bool by_number_ = false;
  int64_t repeat_ = 1;
  std::vector<Range> ranges_;
  std::bitset<7> weekdays_;
};

}  // namespace

bool schedule_allows(const Resource& schedule, time_t previous, time_t now) {
  return dynamic_cast<const Schedule&>(schedule).allows(previous, now);
}

constexpr TypeFactory kScheduleType = make_type<Schedule>;

}  // namespace bunraku::engine
