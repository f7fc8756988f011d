#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "server/front/dispatcher.h"
#include "server/front/tls.h"
#include "store/write_queue.h"
#include "support/clock.h"

namespace bunraku::server {

/// The work that no client asks for. Workers do it, since all of it may wait for the store.
class PeriodicTasks {
 public:
  PeriodicTasks(const Configuration& configuration, Dispatcher& dispatcher, Tls& tls);

  /// Starts what is due. Call it a few times a second.
  void run_due();
  /// Whether the server has tried to learn of the latest revocations, and to register in the store, where a rollout
  /// that starts as soon as the server listens looks for it. A slow registration is not waited for.
  bool ready_for_clients() const { return (configuration_.holds_ca || revocations_.tried) && has_announced(); }

 private:
  struct Task {
    std::string_view route;
    std::string_view purpose;
    double period = 0;
    double pause_after_failure = 1;
    double due = 0;
    bool running = false;
    bool tried = false;
    std::string failure;  ///< Why it failed last time, if it did. The same reason is logged once.
  };

  bool has_announced() const { return heartbeat_.tried || monotonic_seconds() > announce_by_; }
  void follow_clock(double now);
  bool has_queued_writes(double now);
  void start(Task& task);

  const Configuration& configuration_;
  Dispatcher& dispatcher_;
  Tls& tls_;
  WriteQueue write_queue_;
  Task revocations_;
  Task heartbeat_;
  Task sweep_;
  Task drain_;
  Task renewal_;
  uint64_t shared_generation_ = 0;
  double announce_by_ = monotonic_seconds() + 2;
  double clock_offset_;  ///< The time of day less the monotonic time, when last looked at.
  bool clock_went_back_ = false;
  double next_early_renewal_ = 0;
};

}  // namespace bunraku::server
