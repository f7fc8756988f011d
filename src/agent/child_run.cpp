#include "agent/child_run.h"

#include <algorithm>

#include "support/clock.h"

namespace bunraku::remote {
namespace {

struct BlockedSignals {
  explicit BlockedSignals(std::initializer_list<int> numbers) : set(signal_set(numbers)) {
    sigprocmask(SIG_BLOCK, &set, &before);
  }
  ~BlockedSignals() { sigprocmask(SIG_SETMASK, &before, nullptr); }

  sigset_t set;
  sigset_t before{};
};

/// A terminal or a service manager may signal the child as well. The child tells a queued signal from those, so
/// that the two together do not count as a second request, which would end the run at once.
void ask_to_stop(const Child& child) { sigqueue(child.id(), SIGTERM, {}); }

ChildOutcome await_child(Child& child, const sigset_t& signals, double time_limit) {
  constexpr double kGraceSeconds = 5;
  constexpr double kLongestWait = 3600;
  ChildOutcome outcome;
  double deadline = time_limit > 0 ? monotonic_seconds() + time_limit : 0;
  for (int direct_signals = 0; !child.has_ended();) {
    const double left = deadline > 0 ? std::clamp(deadline - monotonic_seconds(), 0.0, kLongestWait) : kLongestWait;
    const timespec wait{static_cast<time_t>(left), static_cast<long>((left - static_cast<time_t>(left)) * 1e9)};
    siginfo_t received{};
    if (const int number = sigtimedwait(&signals, &received, &wait); number == SIGTERM || number == SIGINT) {
      outcome.stopped = true;
      if (received.si_code != SI_QUEUE && ++direct_signals > 1) kill(child.id(), SIGKILL);
      ask_to_stop(child);
    } else if (deadline > 0 && monotonic_seconds() >= deadline) {
      if (std::exchange(outcome.timed_out, true)) kill(child.id(), SIGKILL);
      ask_to_stop(child);
      deadline = monotonic_seconds() + kGraceSeconds;
    }
  }
  outcome.exit = child.wait();
  return outcome;
}

}  // namespace

ChildOutcome run_in_child(FunctionRef<int()> work, double time_limit) {
  const BlockedSignals blocked({SIGCHLD, SIGTERM, SIGINT});
  const auto unblocked_work = [&] {
    const sigset_t none = signal_set({});
    sigprocmask(SIG_SETMASK, &none, nullptr);
    return work();
  };
  // The run lock names the parent, so no run may outlive it.
  Child child(unblocked_work, {.death_signal = SIGKILL, .runs_exit_handlers = true});
  return await_child(child, blocked.set, time_limit);
}

}  // namespace bunraku::remote
