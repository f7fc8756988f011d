#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process_limits.h"

namespace bunraku {

class FrameChannel;

/// Forked processes that answer jobs, and keep their state from one job to the next. A job that throws, crashes or
/// hangs fails alone: its worker is replaced if need be, and the others carry on.
///
/// A worker is forked when a job first needs it, and starts with a copy of this process as it is then. So give `fork`
/// if that process has loaded Ruby, and let a worker open its own database connections. A worker's standard output
/// goes to standard error. Workers end with the pool, or with its process, without running destructors.
class WorkerPool : NonCopyable {
 public:
  class Task {
   public:
    /// Runs in a worker. A worker gets the jobs of one team only. What it throws fails the job.
    virtual std::string perform(size_t team, std::string_view job) = 0;
    /// These two run in the pool's process, during `next` and before the job's outcome. They must not call the pool.
    virtual void on_progress(uint64_t /*id*/, std::string_view /*progress*/) {}
    virtual void on_log(uint64_t /*id*/, const log::Entry& /*entry*/) {}

    /// Call this during `perform` to have `on_progress` called.
    void report_progress(std::string_view progress) const;

   protected:
    ~Task() = default;

   private:
    friend class WorkerPool;
    const FrameChannel* channel_ = nullptr;
  };

  struct Options {
    size_t workers = 1;    ///< The most that each team has.
    ProcessLimits limits;  ///< Time counts from when a worker takes the job. Memory is measured a few times a second.
    size_t jobs_per_worker = 0;     ///< After so many a worker is replaced, which bounds its caches; 0 for never.
    bool relays_log = false;        ///< Whether workers log to `Task::on_log` and not to the console.
    bool kills_descendants = true;  ///< Whether the programs that a worker is waiting for are killed with it.
    pid_t (*fork)() = nullptr;      ///< As in ChildOptions.
  };

  enum class Ending : uint8_t { Answered, Threw, Crashed, TimedOut, OutOfMemory };

  struct Outcome {
    uint64_t id = 0;
    size_t team = 0;
    Ending ending = Ending::Answered;
    /// What `perform` returned, the message of what it threw, or words such as "passed the time limit (60 s)".
    std::string text;
    std::optional<Error> error;  ///< What it threw, whole.
  };

  /// `task` must outlive the pool.
  WorkerPool(Task& task, Options options);
  /// Kills the workers.
  ~WorkerPool();

  /// Queues a job, and starts it if a worker is free. `id` is the caller's own. Teams count from 0, and each starts its
  /// jobs in order. `seconds`, unless 0, is this job's own time limit.
  void submit(uint64_t id, std::string job, size_t team = 0, double seconds = 0);
  /// The jobs whose outcome `next` has not yet given.
  size_t unfinished() const { return unfinished_; }
  /// The next job to end. Nothing if `seconds` pass first or a signal is caught; with a negative `seconds` it waits for
  /// as long as any job is unfinished. Limits are enforced, and queued jobs started, only during this call.
  std::optional<Outcome> next(double seconds = -1);

 private:
  struct Job {
    uint64_t id;
    std::string bytes;
    double seconds;
  };
  struct Worker;

  void start_jobs();
  Worker* free_worker(size_t team);
  Worker& fork_worker(size_t team);
  int serve_jobs(size_t team, Descriptor socket);
  bool watch(double seconds);
  void receive(Worker& worker);
  void enforce_limits(Worker& worker);
  void finish(Worker& worker, Ending ending, std::string text, std::optional<Error> error = {});

  Task& task_;
  Options options_;
  std::vector<std::deque<Job>> queues_;  ///< One for each team.
  std::vector<std::unique_ptr<Worker>> workers_;
  std::deque<Outcome> outcomes_;
  size_t unfinished_ = 0;
};

/// How many processors this process may run on.
size_t processor_count();

}  // namespace bunraku
