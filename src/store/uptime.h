#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

// Retention is measured in uptime: the time for which a node could have been heard. So neither an outage nor a jump of
// the clock makes anything older. Servers count it by their monotonic clocks. Where no server has ever used the store,
// the time from one run or sweep to the next counts, unless it is too long to be an ordinary pause.
namespace bunraku {

/// Relates uptime to the times and report ids that rows are stamped with.
class UptimeLog {
 public:
  struct Mark {
    int64_t uptime = 0;    ///< In milliseconds.
    EpochMillis time = 0;  ///< What the clock said, rightly or not.
    int64_t last_report = 0;
  };

  /// What is older than some span of uptime.
  struct Cutoff {
    EpochMillis time = 0;     ///< Whatever is stamped before this.
    int64_t last_report = 0;  ///< The reports with ids up to this.
    /// The furthest that the clock has gone within the span.
    EpochMillis latest_time = 0;

    /// A stamp after this is from a clock that was far ahead, and not merely another machine's.
    EpochMillis horizon() const {
      constexpr EpochMillis kUsualSkew = 3'600'000;
      return latest_time + kUsualSkew;
    }
  };

  /// An empty string gives an empty log. Throws Error for a later release's.
  static UptimeLog parse(std::string_view json);
  std::string serialize() const;

  bool empty() const { return marks_.empty(); }
  Mark last() const { return empty() ? Mark() : marks_.back(); }
  /// Old marks are thinned out, so a cutoff may be up to 3% late. It is never early.
  void add(const Mark& mark);
  /// Adds a run without a server.
  void add_run(EpochMillis time, int64_t last_report, const Retention& retention);

  /// Nothing if `seconds` is 0, or if there has been less uptime than that.
  std::optional<Cutoff> cutoff(int64_t seconds) const;

 private:
  std::vector<Mark> marks_;
};

UptimeLog read_uptime(Store& store);

/// Adds a running server's time to the store's uptime. Time that several servers share counts once.
class Heartbeat {
 public:
  /// The seconds from one beat to the next.
  static double period(const Retention& retention);
  /// Time counts only between two beats that succeed, and that are not much more than a period apart.
  void beat(Store& store, const Retention& retention, EpochMillis now, double monotonic);

 private:
  struct Beat {
    int64_t uptime;
    double monotonic;
  };

  std::optional<Beat> last_;
};

/// SQL for the time in `parameter`, but no earlier than the last mark. A row that is stamped with it does not look
/// older than it is, however far behind its writer's clock may be.
std::string stamp_for_aging(std::string_view parameter);

}  // namespace bunraku
