#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "value/time.h"

/// What reading and writing times share.
namespace bunraku::calendar {

constexpr int64_t kSecondsPerDay = 86'400;

constexpr std::string_view kMonthNames[] = {"January", "February", "March",     "April",   "May",      "June",
                                            "July",    "August",   "September", "October", "November", "December"};
constexpr std::string_view kDayNames[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

/// Division that rounds down, as Ruby's does.
template <class Integer>
constexpr Integer floor_divide(Integer a, Integer b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
template <class Integer>
constexpr Integer floor_modulo(Integer a, Integer b) {
  return a - floor_divide(a, b) * b;
}

/// Throws Error unless the seconds in `count` fit an Integer.
Nanoseconds checked(Nanoseconds count);

/// What a directive such as %F is short for; empty for the others.
std::string_view expansion_of(char directive);

/// Reads a zone from the start of `text` and moves past it. Gives its seconds east of UTC, or nothing if there is no
/// zone. Throws Error for a name that is not known.
std::optional<int> read_zone(std::string_view& text);
/// The same for an argument, which may also be "current". Throws Error if it is no zone.
int zone_offset(std::string_view zone);

}  // namespace bunraku::calendar
