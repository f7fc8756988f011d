#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace bunraku {

enum class Limit : uint8_t { None, Time, Memory };

/// The time and memory that one job, usually a compile, may take. 0 is no limit.
struct ProcessLimits {
  double seconds = 0;
  size_t bytes = 0;  ///< Resident.
  /// The settings or flags that raise the limits, if there are any.
  std::string_view time_setting;
  std::string_view memory_setting;

  /// A signal handler may call this.
  Limit passed(double elapsed, size_t resident) const {
    if (seconds > 0 && elapsed > seconds) return Limit::Time;
    return bytes > 0 && resident > bytes ? Limit::Memory : Limit::None;
  }

  /// "passed the time limit (compile_timeout, 300 s)".
  std::string describe(Limit limit) const {
    const bool is_time = limit == Limit::Time;
    const std::string_view setting = is_time ? time_setting : memory_setting;
    return fmt::format("passed the {} limit ({}{}{})", is_time ? "time" : "memory", setting,
                       setting.empty() ? "" : ", ",
                       is_time ? fmt::format("{} s", seconds) : fmt::format("{} MiB", bytes >> 20));
  }
};

}  // namespace bunraku
