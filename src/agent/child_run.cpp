#include "agent/child_run.h"

#include <fnmatch.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>

#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/process_status.h"
#include "support/process_tree.h"
#include "support/regex.h"
#include "support/text.h"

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
enum class Request : uint8_t { Stop, OutliveMe, OutliveMeAndStop, LeaveMe };

/// A terminal or a service manager may signal the child as well. The child tells a queued signal from those, so
/// that the two together do not count as a second request, which would end the run at once.
void send_request(pid_t process, Request request) {
  sigqueue(process, SIGTERM, {.sival_int = static_cast<int>(request)});
}

bool is_request(const siginfo_t& signal, pid_t sender, Request request) {
  return signal.si_code == SI_QUEUE && signal.si_pid == sender && signal.si_int == static_cast<int>(request);
}

/// Whether `process`, or a program that it is waiting for, is `sender`. Adds those that control services to `commands`.
bool survey_run(pid_t process, pid_t sender, std::vector<std::string>& commands) {
  const Regex& controls_services =
      Regex::get(R"(\A(\S*sh )?\S*(systemctl|systemd-run|/init\.d/\S+) .*(start|stop|isolate|--now))");
  std::string command = ProcessStatus::of(process).value_or(ProcessStatus()).command;
  if (controls_services.matches(command)) commands.push_back(std::move(command));
  bool found = process == sender;
  each_child_process(process, [&](pid_t child) { found = survey_run(child, sender, commands) || found; });
  return found;
}

/// The names of our unit, and of those whose stop or start stops it. None if systemd does not say.
std::vector<std::string> units_that_stop_us() {
  const std::string groups = read_file_if_present("/proc/self/cgroup").value_or("");
  const auto own = Regex::get(R"(/([^/\n]+\.service)$)").search(groups);
  if (!own) return {};
  const ProcessResult shown = run_process(
      {"systemctl", "show", "--value", "--property=Names,Requires,Requisite,BindsTo,PartOf,StopPropagatedFrom",
       "--property=Conflicts,ConflictedBy", "--", std::string(own->group(1).value_or(""))});
  std::vector<std::string> units;
  if (shown.succeeded())
    Regex::get(R"(\S+)").each_match(shown.output,
                                    [&](const Match& unit) { units.emplace_back(unit.group(0).value_or("")); });
  return units;
}

/// systemctl takes patterns, and names without ".service".
bool names_any_of(const std::string& command, const std::vector<std::string>& units) {
  bool found = false;
  Regex::get(R"([^\s;&|'"()/]+)").each_match(command, [&](const Match& match) {
    const std::string word(match.group(0).value_or(""));
    found = found || word == "isolate" || std::ranges::any_of(units, [&](const std::string& unit) {
              return unit == word + ".service" || fnmatch(word.c_str(), unit.c_str(), 0) == 0;
            });
  });
  return found;
}

/// What the daemon asks of its run on a signal. Any job of systemd's may be waiting for our stop, by its order or
/// through a script, so the daemon never waits for a run that controls a service. The run goes on only if it caused the
/// signal.
Request request_for_run(pid_t run, pid_t sender) {
  std::vector<std::string> commands;
  if (survey_run(run, sender, commands)) return Request::OutliveMe;
  if (commands.empty()) return Request::Stop;
  const auto units = empty_on_error<std::vector<std::string>>(units_that_stop_us);
  const auto may_stop_us = [&](const std::string& command) { return units.empty() || names_any_of(command, units); };
  return std::ranges::any_of(commands, may_stop_us) ? Request::OutliveMe : Request::OutliveMeAndStop;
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
  Request request = Request::Stop;
  double deadline = time_limit > 0 ? monotonic_seconds() + time_limit : 0;
  for (int direct_signals = 0; !child.has_ended();) {
    const double left = deadline > 0 ? std::clamp(deadline - monotonic_seconds(), 0.0, kLongestWait) : kLongestWait;
    const timespec wait{static_cast<time_t>(left), static_cast<long>((left - static_cast<time_t>(left)) * 1e9)};
    siginfo_t received{};
    const int number = sigtimedwait(&signals, &received, &wait);
    if (is_request(received, getppid(), Request::OutliveMe)) {
      agree_to_outlive_parent();
    } else if (is_request(received, getppid(), Request::OutliveMeAndStop)) {
      outcome.stopped = true;
      send_request(child.id(), Request::Stop);
      agree_to_outlive_parent();
    } else if (is_request(received, child.id(), Request::LeaveMe)) {
      const char* fate = request == Request::OutliveMe ? "is stopping this daemon, and goes on"
                                                       : "is waiting for a service, and stops after that resource";
      log::notice(fmt::format("The run in progress {} as process {}", fate, child.release()));
      return outcome;
    } else if (number == SIGTERM || number == SIGINT) {
      request = may_leave && !outcome.stopped ? request_for_run(child.id(), received.si_pid) : Request::Stop;
      outcome.stopped = true;
      if (received.si_code != SI_QUEUE && ++direct_signals > 1) kill(child.id(), SIGKILL);
      send_request(child.id(), request);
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
