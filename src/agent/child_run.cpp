#include "agent/child_run.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "support/clock.h"
#include "support/error.h"
#include "support/log.h"

namespace bunraku::remote {
namespace {

[[noreturn]] void be_child(pid_t parent, FunctionRef<int()> work) {
  // The lock names the parent, so no run may outlive it.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) end_child(1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  try {
    end_child(work());
  } catch (const Error& error) {
    log::error(error.render());
  } catch (const std::exception& error) {
    log::error(fmt::format("internal error: {}", error.what()));
  }
  end_child(1);
}

/// A terminal or a service manager may signal the child as well. It tells a queued signal from those, and does not
/// take the two together for impatience.
void ask_to_stop(pid_t child) { sigqueue(child, SIGTERM, {}); }

ChildOutcome await_child(pid_t child, const sigset_t& signals, double time_limit) {
  constexpr double kGraceSeconds = 5;
  constexpr double kLongestWait = 3600;
  ChildOutcome outcome;
  double deadline = time_limit > 0 ? monotonic_seconds() + time_limit : 0;
  int status = 0;
  for (int direct_signals = 0; waitpid(child, &status, WNOHANG) != child;) {
    const double left = deadline > 0 ? std::clamp(deadline - monotonic_seconds(), 0.0, kLongestWait) : kLongestWait;
    const timespec wait{static_cast<time_t>(left), static_cast<long>((left - static_cast<time_t>(left)) * 1e9)};
    siginfo_t received{};
    if (const int number = sigtimedwait(&signals, &received, &wait); number == SIGTERM || number == SIGINT) {
      outcome.stopped = true;
      if (received.si_code != SI_QUEUE && ++direct_signals > 1) kill(child, SIGKILL);
      ask_to_stop(child);
    } else if (deadline > 0 && monotonic_seconds() >= deadline) {
      if (std::exchange(outcome.timed_out, true)) kill(child, SIGKILL);
      ask_to_stop(child);
      deadline = monotonic_seconds() + kGraceSeconds;
    }
  }
  outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  return outcome;
}

}  // namespace

ChildOutcome run_in_child(FunctionRef<int()> work, double time_limit) {
  sigset_t signals;
  sigset_t before;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, &before);
  (void)std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) be_child(parent, work);
  const ChildOutcome outcome = child > 0 ? await_child(child, signals, time_limit) : ChildOutcome();
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) throw system_failure("start", "a process for the run");
  return outcome;
}

void end_child(int status) {
  (void)std::fflush(nullptr);
  std::quick_exit(status);
}

}  // namespace bunraku::remote
