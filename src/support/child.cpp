#include "support/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/clock.h"
#include "support/files.h"
#include "support/frame_channel.h"
#include "support/log.h"
#include "support/newer_kernel.h"
#include "support/process_tree.h"

namespace bunraku {
namespace {

int status_of_work(FunctionRef<int()> work) noexcept {
  try {
    return work();
  } catch (const Error& error) {
    log::diagnostic(error);
  } catch (const std::exception& error) {
    log::error(fmt::format("internal error: {}", error.what()));
  }
  return 1;
}

ExitStatus exit_status_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {128 + WTERMSIG(wait_status), WTERMSIG(wait_status)};
  return {WEXITSTATUS(wait_status), 0};
}

}  // namespace

std::string ExitStatus::describe() const {
  if (signal != 0) return fmt::format("was ended by a signal: {}", strsignal(signal));
  return fmt::format("exited with status {}", status);
}

pid_t fork_process(const ChildOptions& options) {
  // Otherwise both processes would write what is buffered.
  (void)std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = options.fork != nullptr ? options.fork() : fork();
  if (child < 0) throw system_failure("start", "a process");
  if (child == 0 && options.death_signal != 0) die_with_parent(parent, options.death_signal);
  if (child == 0 && options.own_session) setsid();
  return child;
}

void die_with_parent(pid_t parent, int signal) {
  if (prctl(PR_SET_PDEATHSIG, signal) != 0 || getppid() != parent) _exit(1);
}

void end_process(int status) {
  (void)std::fflush(nullptr);
  std::quick_exit(status);
}

Child::Child(FunctionRef<int()> work, const ChildOptions& options)
    : id_(fork_process(options)), kills_descendants_(options.kills_descendants) {
  if (id_ != 0) return;
  const int status = status_of_work(work);
  if (options.runs_exit_handlers) end_process(status);
  _exit(status);
}

Child::Child(Child&& other) noexcept
    : id_(other.release()), kills_descendants_(other.kills_descendants_), ended_(std::move(other.ended_)) {}

Child::~Child() {
  if (id_ != 0) kill();
}

bool Child::has_ended() const {
  siginfo_t info{};
  return waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void Child::watch(double seconds, std::span<pollfd> others) {
  if (!ended_) ended_ = Descriptor(static_cast<int>(syscall(kernel::kPidfdOpen, id_, 0)));
  std::vector<pollfd> watched(others.begin(), others.end());
  watched.push_back({ended_.get(), POLLIN, 0});
  // Kernels before 5.3 have no pidfd, so there the caller looks again every few milliseconds.
  poll(watched.data(), watched.size(), ended_ ? static_cast<int>(std::clamp(seconds, 0.0, 60.0) * 1000) + 1 : 2);
  std::copy_n(watched.begin(), others.size(), others.begin());
}

bool Child::ends_within(double seconds) {
  for (const double deadline = monotonic_seconds() + seconds; !has_ended(); watch(seconds)) {
    seconds = deadline - monotonic_seconds();
    if (seconds <= 0) return false;
  }
  return true;
}

ExitStatus Child::wait() {
  assert(id_ > 0);
  int status = 0;
  const pid_t id = release();
  if (TEMP_FAILURE_RETRY(waitpid(id, &status, 0)) < 0) throw system_failure("wait for", "a process");
  return exit_status_of(status);
}

ExitStatus Child::kill() {
  assert(id_ > 0);
  int status = SIGKILL;
  const pid_t id = release();
  if (kills_descendants_) kill_with_descendants(id);
  const int flags = ::kill(id, SIGKILL) == 0 ? 0 : WNOHANG;
  TEMP_FAILURE_RETRY(waitpid(id, &status, flags));
  return exit_status_of(status);
}

ExitStatus Child::stop(double grace) {
  assert(id_ > 0);
  for (const int number : {SIGTERM, SIGKILL}) {
    // Listed first, since the commands of a child that has died are no longer its children.
    std::vector<pid_t> commands;
    each_child_process(id_, [&](pid_t command) { commands.push_back(command); });
    ::kill(id_, number);
    for (const pid_t command : commands) ::kill(-command, number);
    if (ends_within(grace)) break;
  }
  return wait();
}

std::string call_in_child(std::string_view subject, FunctionRef<std::string()> work, const ChildOptions& options) {
  auto ends = socket_pair();
  Child child(
      [&] {
        ends.first = Descriptor();
        return FrameChannel(std::move(ends.second)).send_result(work) ? 0 : 1;
      },
      options);
  ends.second = Descriptor();
  std::optional<std::string> result;
  try {
    result = FrameChannel(std::move(ends.first)).receive();
  } catch (const Error&) {
    child.wait();
    throw;
  }
  const ExitStatus status = child.wait();
  if (!result) throw Error("child-crashed", "{} {}", subject, status.describe());
  return std::move(*result);
}

Pipe Pipe::open() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw system_failure("create", "a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

sigset_t signal_set(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  return set;
}

Descriptor open_null_device() { return open_file("/dev/null", O_RDWR, "open"); }

void detach_standard_streams() {
  const Descriptor nothing = open_null_device();
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), stream);
}

}  // namespace bunraku
