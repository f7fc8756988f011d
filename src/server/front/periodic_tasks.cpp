#include "server/front/periodic_tasks.h"

#include <algorithm>
#include <cmath>

#include "store/uptime.h"
#include "support/clock.h"
#include "support/log.h"

namespace bunraku::server {
namespace {

constexpr double kSecondsInHour = 3600;

double time_of_day_offset() { return (static_cast<double>(epoch_millis()) / 1000) - monotonic_seconds(); }

}  // namespace

PeriodicTasks::PeriodicTasks(const Configuration& configuration, Dispatcher& dispatcher, Tls& tls)
    : configuration_(configuration),
      dispatcher_(dispatcher),
      tls_(tls),
      write_queue_(configuration.settings),
      clock_offset_(time_of_day_offset()) {
  constexpr double kDay = 24 * kSecondsInHour;
  constexpr double kLongPause = 300;
  const double now = monotonic_seconds();
  const Retention retention = Retention::from(configuration.settings);
  revocations_ = {"share_revocations", "share revocations through the store",
                  configuration.holds_ca ? kSecondsInHour : 0.4};
  heartbeat_ = {"announce", "register in the store", Heartbeat::period(retention)};
  sweep_ = {"sweep", "sweep the store", static_cast<double>(retention.sweep_interval()), kLongPause, now + 5};
  drain_ = {"drain_write_queue", "store the queued facts and catalogs", 0.5};
  // A server that holds the CA has just done this, as it started.
  renewal_ = {"renew_own_certificate", "renew the server's certificate", kDay, kLongPause,
              configuration.holds_ca ? now + kDay : 0};
}

void PeriodicTasks::run_due() {
  if (configuration_.holds_ca && !revocations_.running) {
    const uint64_t generation = tls_.generation();
    if (std::exchange(shared_generation_, generation) != generation) revocations_.due = 0;
  }
  const double now = monotonic_seconds();
  follow_clock(now);
  for (Task* task : {&revocations_, &heartbeat_, &sweep_, &drain_, &renewal_}) {
    // The first to open an older store upgrades it, and only the heartbeat's lane has the time that a large one takes.
    if (task == &revocations_ && !has_announced()) continue;
    if (!task->running && task->due <= now && (task != &drain_ || has_queued_writes(now))) start(*task);
  }
}

void PeriodicTasks::follow_clock(double now) {
  constexpr double kLeastStep = 60;
  constexpr double kPauseBetweenRenewals = 60;
  const double offset = time_of_day_offset();
  const double step = offset - std::exchange(clock_offset_, offset);
  // The store must know of every time that report files may be dated with.
  if (std::abs(step) > kLeastStep) heartbeat_.due = 0;
  clock_went_back_ = clock_went_back_ || step < -kSecondsInHour;
  // Agents refuse a certificate or a revocation list that was made while the clock was ahead.
  if (!configuration_.holds_ca || renewal_.running || now < next_early_renewal_) return;
  if (!std::exchange(clock_went_back_, false) && !tls_.is_postdated()) return;
  renewal_.due = 0;
  next_early_renewal_ = now + kPauseBetweenRenewals;
}

/// Looking here spares a worker while the queue is empty, as it nearly always is.
bool PeriodicTasks::has_queued_writes(double now) {
  drain_.due = now + drain_.period;
  try {
    return !drain_.failure.empty() || !write_queue_.empty();
  } catch (const Error&) {
    // The worker meets the same error, which is then logged once.
    return true;
  }
}

void PeriodicTasks::start(Task& task) {
  task.running = true;
  const auto finish = [&task](Job& /*job*/, const Reply& reply) {
    const std::string failure = reply.status == 200 ? "" : reply.body;
    if (!failure.empty() && failure != task.failure) log::error(fmt::format("Cannot {}: {}", task.purpose, failure));
    if (failure.empty() && !task.failure.empty()) log::notice(fmt::format("Can {} again", task.purpose));
    task.failure = failure;
    task.running = false;
    task.tried = true;
    task.due = monotonic_seconds() + (failure.empty() ? task.period : std::min(task.period, task.pause_after_failure));
  };
  dispatcher_.submit({.request = {.route = std::string(task.route)}, .finish = finish});
}

}  // namespace bunraku::server
