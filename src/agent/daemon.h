#pragma once

#include <csignal>
#include <memory>
#include <string>

#include "agent/agent_run.h"
#include "engine/run_lock.h"
#include "pipeline/service_manager.h"
#include "support/function_ref.h"

namespace bunraku::remote {

/// The agent as a service. Each run is a child process, so the daemon itself loads no Ruby and never grows.
class Daemon {
 public:
  /// `settings` must outlive it, and follows the changes to puppet.conf.
  explicit Daemon(Settings& settings);

  /// Takes `pidfile`. With `detach` it first goes into the background, and the caller's process ends, with status 0
  /// once the file is there. Throws Error if another agent has it.
  void start(bool detach);

  /// Runs every `runinterval` until SIGTERM or SIGINT, and returns the exit status. SIGUSR1 starts a run, SIGUSR2 calls
  /// `reopen_logs`, and SIGHUP starts the program afresh; each waits for the end of a run in progress.
  int serve(FunctionRef<RunOptions()> options, FunctionRef<void()> reopen_logs);

 private:
  void take_pid_file();
  void follow_config_file();
  int next_signal(double seconds) const;
  std::optional<int> run_once(FunctionRef<RunOptions()> options);
  /// Returns only if the new daemon could not start.
  void restart();

  Settings& settings_;
  ServiceManager manager_;
  std::string program_;
  std::string first_directory_;
  std::string config_contents_;
  sigset_t signals_{};
  std::unique_ptr<RunLock> pid_file_;
};

}  // namespace bunraku::remote
