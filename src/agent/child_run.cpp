#include "agent/child_run.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>

#include "support/clock.h"
#include "support/log.h"
#include "support/process_status.h"
#include "support/process_tree.h"
#include "support/regex.h"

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

/// What a queued SIGTERM carries between a process and its child.
enum class Request : uint8_t { Stop, OutliveMe, LeaveMe };

/// A terminal or a service manager may signal the child as well. The child tells a queued signal from those, so
/// that the two together do not count as a second request, which would end the run at once.
void send_request(pid_t process, Request request) {
  sigqueue(process, SIGTERM, {.sival_int = static_cast<int>(request)});
}

bool is_request(const siginfo_t& signal, pid_t sender, Request request) {
  return signal.si_code == SI_QUEUE && signal.si_pid == sender && signal.si_int == static_cast<int>(request);
}

/// Whether `process`, or a program that it is waiting for, sent a signal or may have had a service manager send it.
/// Which unit it names proves nothing: another's restart, or a start that conflicts, can stop ours too.
bool is_behind_signal(pid_t process, pid_t sender) {
  const Regex& controls_services =
      Regex::get(R"(\A(\S*sh )?\S*(systemctl|systemd-run|/init\.d/\S+) .*(start|stop|isolate|--now))");
  bool found =
      process == sender || controls_services.matches(ProcessStatus::of(process).value_or(ProcessStatus()).command);
  each_child_process(process, [&](pid_t child) { found = found || is_behind_signal(child, sender); });
  return found;
}

/// The child must have given up its death signal before its parent ends, so the parent waits for the answer.
void agree_to_outlive_parent() {
  prctl(PR_SET_PDEATHSIG, 0);
  send_request(getppid(), Request::LeaveMe);
}

ChildOutcome await_child(Child& child, const sigset_t& signals, double time_limit, bool may_leave) {
  constexpr double kGraceSeconds = 5;
  constexpr double kLongestWait = 3600;
  ChildOutcome outcome;
  double deadline = time_limit > 0 ? monotonic_seconds() + time_limit : 0;
  for (int direct_signals = 0; !child.has_ended();) {
    const double left = deadline > 0 ? std::clamp(deadline - monotonic_seconds(), 0.0, kLongestWait) : kLongestWait;
    const timespec wait{static_cast<time_t>(left), static_cast<long>((left - static_cast<time_t>(left)) * 1e9)};
    siginfo_t received{};
    const int number = sigtimedwait(&signals, &received, &wait);
    if (is_request(received, getppid(), Request::OutliveMe)) {
      agree_to_outlive_parent();
    } else if (is_request(received, child.id(), Request::LeaveMe)) {
      log::notice(
          fmt::format("The run in progress is stopping this daemon, and goes on as process {}", child.release()));
      return outcome;
    } else if (number == SIGTERM || number == SIGINT) {
      const bool leaves = may_leave && !outcome.stopped && is_behind_signal(child.id(), received.si_pid);
      outcome.stopped = true;
      if (received.si_code != SI_QUEUE && ++direct_signals > 1) kill(child.id(), SIGKILL);
      send_request(child.id(), leaves ? Request::OutliveMe : Request::Stop);
    } else if (deadline > 0 && monotonic_seconds() >= deadline) {
      if (std::exchange(outcome.timed_out, true)) kill(child.id(), SIGKILL);
      send_request(child.id(), Request::Stop);
      deadline = monotonic_seconds() + kGraceSeconds;
    }
  }
  outcome.exit = child.wait();
  return outcome;
}

ChildOutcome supervise(FunctionRef<int()> work, double time_limit, bool may_leave) {
  const BlockedSignals blocked({SIGCHLD, SIGTERM, SIGINT});
  const auto unblocked_work = [&] {
    const sigset_t none = signal_set({});
    sigprocmask(SIG_SETMASK, &none, nullptr);
    return work();
  };
  // The run lock names the parent of an attempt, so no attempt may outlive it.
  Child child(unblocked_work, {.death_signal = SIGKILL, .runs_exit_handlers = true});
  return await_child(child, blocked.set, time_limit, may_leave);
}

}  // namespace

ChildOutcome run_in_child(FunctionRef<int()> work, double time_limit) { return supervise(work, time_limit, false); }

ChildOutcome run_for_daemon(FunctionRef<int()> work) { return supervise(work, 0, true); }

}  // namespace bunraku::remote
