#pragma once

#include <ctime>

namespace bunraku {

/// Seconds since some moment in the past, whatever happens to the time of day.
inline double monotonic_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) / 1e9);
}

}  // namespace bunraku
