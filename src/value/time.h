#pragma once

#include <optional>

#include "value/value.h"

namespace bunraku {

/// 64 bits of nanoseconds would end in the year 2262.
__extension__ using Nanoseconds = __int128;
constexpr Nanoseconds kNanosecondsPerSecond = 1'000'000'000;

/// What Timespan and Timestamp share: a count of nanoseconds.
class TimeValue : public Rich {
 public:
  explicit TimeValue(Nanoseconds count) : count_(count) {}

  Nanoseconds nanoseconds() const { return count_; }
  /// Rounded down.
  int64_t whole_seconds() const;
  double seconds() const;

  bool equals(const Rich& other) const override { return count_ == static_cast<const TimeValue&>(other).count_; }
  size_t hash_code() const override { return static_cast<size_t>(count_); }

 private:
  Nanoseconds count_;
};

class Timespan final : public TimeValue {
 public:
  static constexpr Kind kKind = Kind::Timespan;
  using TimeValue::TimeValue;

  /// Tries each of `formats` (the default ones if there are none), and throws Error if none fits.
  static Value parse(std::string_view text, const std::vector<std::string>& formats = {});
  /// The directives are %D, %H, %M, %S, %L and %N.
  std::string format(std::string_view pattern) const;

  Kind kind() const override { return kKind; }
  std::string to_string() const override;
};

/// Counts from the start of 1970, UTC.
class Timestamp final : public TimeValue {
 public:
  static constexpr Kind kKind = Kind::Timestamp;
  using TimeValue::TimeValue;

  static Value now();
  /// Tries each of `formats` (the default ones if there are none), and throws Error if none fits. `zone` is an
  /// abbreviation, an offset or "current"; empty means UTC, unless `text` names a zone.
  static Value parse(std::string_view text, const std::vector<std::string>& formats = {}, std::string_view zone = "");
  /// Ruby's `strftime`, in `zone` (as above).
  std::string format(std::string_view pattern, std::string_view zone = "") const;

  Kind kind() const override { return kKind; }
  std::string to_string() const override;
};

inline bool is_time(const Value& value) { return value.is(Kind::Timespan) || value.is(Kind::Timestamp); }
inline const TimeValue& as_time(const Value& time) { return static_cast<const TimeValue&>(time.as_rich()); }

/// An Integer or Float of seconds, or a Timespan or Timestamp.
Nanoseconds to_nanoseconds(const Value& value);

/// `left OPERATION right`, one of `+ - * / %`, where at least one side `is_time` and the other may be a number.
/// Throws Error, without a location, for what Puppet does not define.
Value time_arithmetic(char operation, const Value& left, const Value& right);
Value negate_timespan(const Timespan& span);
/// -1, 0 or 1. At least one side `is_time`; nothing unless the other is of that kind or a number.
std::optional<int> compare_times(const Value& left, const Value& right);

}  // namespace bunraku
