#pragma once

#include <poll.h>
#include <sys/types.h>

#include <csignal>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "support/files.h"
#include "support/function_ref.h"

namespace bunraku {

struct ExitStatus {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  int signal = 0;  ///< The signal that ended the process, if one did.

  bool succeeded() const { return status == 0; }
  /// "exited with status 3", or "was ended by a signal: Killed".
  std::string describe() const;
};

struct ChildOptions {
  /// What the child gets when this process dies; 0 for a child that is to outlive it.
  int death_signal = SIGKILL;
  /// Takes the child out of reach of the terminal's signals, and of those sent to our process group.
  bool own_session = false;
  /// Whether the child ends through `end_process`, which runs Ruby's `at_exit` blocks.
  bool runs_exit_handlers = false;
  /// Whether killing the child also kills the programs that it is waiting for.
  bool kills_descendants = true;
  /// Called in place of `fork`, for a library that must know of it.
  pid_t (*fork)() = nullptr;
};

/// Owns a child process, and kills it at destruction unless it has been waited for.
class Child {
 public:
  /// Forks. The child runs `work` and exits with its result, without running the destructors of what it inherited. What
  /// `work` throws is logged, and the status is then 1.
  explicit Child(FunctionRef<int()> work, const ChildOptions& options = {});
  /// Takes over a program that we started. Killing it spares its descendants.
  explicit Child(pid_t id) : id_(id) {}
  Child(Child&& other) noexcept;
  Child& operator=(Child&&) = delete;
  ~Child();

  /// 0 once it has been waited for. Until then no other process can have this id.
  pid_t id() const { return id_; }
  /// Leaves the child to run on, unowned.
  pid_t release() { return std::exchange(id_, 0); }

  bool has_ended() const;
  /// Sleeps until the child ends, one of `others` is ready or a signal is caught, and for `seconds` at most.
  void watch(double seconds, std::span<pollfd> others = {});
  bool ends_within(double seconds);
  ExitStatus wait();
  /// Kills the child unless it has ended, and waits for it. One that we may not signal, such as sudo, is left to run.
  ExitStatus kill();
  /// Sends SIGTERM, and after `grace` seconds SIGKILL, to the child and to the process group of each command that it is
  /// waiting for. Daemons that earlier commands started are spared.
  ExitStatus stop(double grace);

 private:
  pid_t id_ = 0;
  bool kills_descendants_ = false;
  Descriptor ended_;  ///< A pidfd, opened on first use.
};

/// Runs `work` in a child and returns its result, or throws the Error that it threw, whole. Throws Error
/// "child-crashed" if the child dies first; `subject` names it there: "the process that moves the files".
std::string call_in_child(std::string_view subject, FunctionRef<std::string()> work, const ChildOptions& options = {});

/// Closed on exec.
struct Pipe {
  Descriptor reader;
  Descriptor writer;

  static Pipe open();
};

struct RunningProgram {
  Child process;
  Descriptor input;
  Descriptor output;
  /// Neither end blocks, so a program whose errors nobody reads loses some and still takes its input.
  Descriptor errors;
};

/// Starts a program as `run_process` does, but with pipes for the caller to use while it runs. It dies with this
/// process. Throws Error "process-not-started".
RunningProgram start_program(const std::vector<std::string>& arguments);

/// The fork beneath `Child`, for a process that goes on as its own child. Returns 0 in the child.
pid_t fork_process(const ChildOptions& options);

/// Has `signal` sent to this process when `parent` dies, and exits if it has died already. A change of user cancels
/// that, so call this again afterwards. Safe after vfork.
void die_with_parent(pid_t parent, int signal = SIGKILL);

/// Flushes, runs the `at_quick_exit` handlers and exits, without running destructors.
[[noreturn]] void end_process(int status);

sigset_t signal_set(std::initializer_list<int> numbers);

Descriptor open_null_device();
/// Points standard input, output and error at /dev/null.
void detach_standard_streams();

}  // namespace bunraku
