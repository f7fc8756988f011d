#pragma once

#include <string>
#include <string_view>

#include "support/clock.h"

namespace bunraku::health {

/// The start of the year 9999: `iso_time` of anything earlier sorts before it.
constexpr EpochMillis kEndOfTime = 253'370'764'800'000;
constexpr EpochMillis kHour = 3'600'000;
constexpr EpochMillis kDay = 24 * kHour;

/// A run belongs to the period in which its report was handed to the store: its `producer_timestamp`.
struct Period {
  EpochMillis since = 0;
  EpochMillis until = kEndOfTime;  ///< Not included.

  bool has(EpochMillis time) const { return time >= since && time < until; }
  /// From two arguments of `parse_moment`, of which an empty one sets no bound. Throws Error "selector-malformed".
  static Period parse(std::string_view since, std::string_view until, EpochMillis now);
};

/// A duration before `now` ("90m", "12h", "1d12h", "2w"), a date with or without a time and a zone, the last time that
/// the clock showed "22:00", "today" or "yesterday". Without a zone it is local time. Throws Error
/// "selector-malformed".
EpochMillis parse_moment(std::string_view text, EpochMillis now);

/// "5 minutes ago"; "never" for 0.
std::string time_ago(EpochMillis then, EpochMillis now);

}  // namespace bunraku::health
