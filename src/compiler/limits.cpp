#include "compiler/limits.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "environment/settings.h"
#include "support/error.h"
#include "support/non_copyable.h"
#include "support/process_tree.h"

namespace bunraku {
namespace {

/// Memory is looked at after each such stretch of processor time, so a compile that waits is not interrupted.
constexpr timespec kWatchPeriod{.tv_nsec = 50'000'000};
/// How many periods a compile gets to notice that it has passed a limit, and then to unwind. Ruby may rescue the error.
constexpr int kPeriodsToNotice = 2;
constexpr int kPeriodsToUnwind = 100;

/// A real-time signal, since a module's Ruby may want SIGALRM.
int watch_signal() { return SIGRTMIN; }

struct Breach {
  explicit Breach(Error cause) : error(std::move(cause)), message("Error: " + error.render() + "\n") {}

  Error error;
  std::string message;  ///< Made beforehand, because a signal handler cannot.
};

/// Signals first after `delay` on its clock, and then in each period.
class WatchTimer : NonCopyable {
 public:
  WatchTimer(Limit watched, clockid_t clock, timespec delay) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = watch_signal();
    event.sigev_value.sival_int = static_cast<int>(watched);
    if (timer_create(clock, &event, &timer_) != 0) throw system_failure("create", "a timer for the compile's limits");
    const itimerspec times{.it_interval = kWatchPeriod, .it_value = delay};
    timer_settime(timer_, 0, &times, nullptr);
  }
  ~WatchTimer() { timer_delete(timer_); }

 private:
  timer_t timer_{};
};

class CompileWatch : NonCopyable {
 public:
  /// The one that exists, if any.
  static inline std::atomic<CompileWatch*> current = nullptr;

  explicit CompileWatch(const ProcessLimits& limits)
      : limits_(limits),
        too_slow_(Error("compile-timeout", "the compile {}", limits.describe(Limit::Time))
                      .note("look for a loop without end or a program that hangs, or raise the setting")),
        too_large_(Error("compile-memory-limit", "the compile {}", limits.describe(Limit::Memory))
                       .note("look for a value that grows without end, or raise the setting")) {
    each_child_process(getpid(), [&](pid_t child) { earlier_children_.push_back(child); });
    current = this;
  }
  ~CompileWatch() {
    current = nullptr;
    detail::compile_limit_passed = false;
  }

  /// Runs in the signal handler.
  void tick(Limit watched) {
    if (breach_ != nullptr) {
      if (++periods_since_breach_ > (noticed_ ? kPeriodsToUnwind : kPeriodsToNotice)) end_process();
    } else if (watched == Limit::Time) {
      breach_ = &too_slow_;
    } else if (limits_.passed(0, resident_bytes(getpid())) == Limit::Memory) {
      breach_ = &too_large_;
    }
    detail::compile_limit_passed = breach_ != nullptr;
  }

  Error take_notice() {
    noticed_ = true;
    return breach_.load()->error;
  }

 private:
  [[noreturn]] void end_process() const {
    each_child_process(getpid(), [&](pid_t child) {
      if (std::ranges::count(earlier_children_, child) == 0) kill_with_descendants(child);
    });
    const std::string& text = breach_.load()->message;
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    _exit(1);
  }

  ProcessLimits limits_;
  Breach too_slow_;
  Breach too_large_;
  /// A shell can leave us children, such as the `tee` that reads our output.
  std::vector<pid_t> earlier_children_;
  std::atomic<const Breach*> breach_ = nullptr;
  std::atomic<bool> noticed_ = false;
  std::atomic<int> periods_since_breach_ = 0;
};

extern "C" void on_watch_signal(int /*number*/, siginfo_t* info, void* /*context*/) {
  const int interrupted_errno = errno;
  if (CompileWatch* watch = CompileWatch::current) watch->tick(static_cast<Limit>(info->si_value.sival_int));
  errno = interrupted_errno;
}

}  // namespace

void detail::throw_compile_limit() { throw CompileWatch::current.load()->take_notice(); }

ProcessLimits compile_limits(const Settings& settings) {
  const auto bounded = [&](std::string_view name) { return std::clamp<int64_t>(settings.integer(name), 0, INT32_MAX); };
  return {.seconds = static_cast<double>(bounded("compile_timeout")),
          .bytes = static_cast<size_t>(bounded("compile_memory_limit")) << 20,
          .time_setting = "compile_timeout",
          .memory_setting = "compile_memory_limit"};
}

void within_compile_limits(const Settings& settings, FunctionRef<void()> work) {
  const ProcessLimits limits = compile_limits(settings);
  const auto seconds = static_cast<time_t>(limits.seconds);
  CompileWatch watch(limits);
  struct sigaction action{};
  action.sa_sigaction = on_watch_signal;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  sigaction(watch_signal(), &action, nullptr);

  std::optional<WatchTimer> time_timer;
  std::optional<WatchTimer> memory_timer;
  // Under Puppet a site may wait minutes for its facts or a secret, so waiting counts only if the site has set a limit.
  const clockid_t clock = settings.given("compile_timeout") ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
  if (seconds > 0) time_timer.emplace(Limit::Time, clock, timespec{.tv_sec = seconds});
  if (limits.bytes > 0) memory_timer.emplace(Limit::Memory, CLOCK_PROCESS_CPUTIME_ID, kWatchPeriod);
  work();
  // Code that swallowed the error has left out part of its work.
  check_compile_limits();
}

}  // namespace bunraku
