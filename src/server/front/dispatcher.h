#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <string_view>

#include "server/front/fork_server.h"
#include "server/front/watch.h"
#include "server/routes.h"

namespace bunraku::server {

struct Job {
  Request request;
  /// Called once, with an Answer or a Forward, from the event loop or from `submit` itself.
  std::function<void(Job& job, Reply reply)> finish;
  /// If set, says whether nobody is waiting any more.
  std::function<bool()> abandoned;
  int attempts = 0;
  /// If set, the answer may come in pieces before `finish`. The next does not come until `resume` has been called.
  std::function<void(const Reply& piece, std::function<void()> resume)> on_piece;
};

/// Gives jobs to workers, which it starts, limits and replaces. A worker that crashes, hangs or grows too large fails
/// only the job that it had taken. It lasts as long as the process.
class Dispatcher {
 public:
  struct Load {
    size_t queued = 0;
    size_t busy = 0;
    size_t idle = 0;
    size_t memory = 0;
    size_t starts = 0;  ///< Of workers, since the server started.
  };

  Dispatcher(event_base* loop, const Configuration& configuration, ForkServer& forks);
  ~Dispatcher();

  /// Starts the job, queues it, or finishes it with 503.
  void submit(Job job);
  /// No worker that holds the code of `environment`, or with an empty name any code, takes another job.
  void forget_code(std::string_view environment);
  std::array<Load, kLaneCount> loads() const;
  /// How many requests have failed with their worker, by cause.
  const std::map<std::string_view, uint64_t>& failures() const { return failures_; }

 private:
  struct Worker;
  struct Queue {
    std::deque<Job> jobs;
    size_t bytes = 0;
    size_t worker_starts = 0;
  };

  Queue& queue_of(Lane lane) { return queues_.at(static_cast<size_t>(lane)); }
  size_t width(Lane lane) const;
  bool has_room(Lane lane, const std::string& environment) const;
  void run_queue(Lane lane);
  void start(Lane lane, Job job);
  Worker& choose_worker(Lane lane, const std::string& environment, const std::string& version);
  size_t usual_count(Lane lane) const;
  size_t count(Lane lane) const;
  void make_way(Lane lane);
  void on_reply(Worker& worker, Reply reply);
  void on_piece(Worker& worker, const Reply& piece);
  void on_end(Worker& worker, std::string_view problem);
  bool has_grown(Worker& worker) const;
  void retry(Lane lane, Job job);
  void fail_worker(Worker& worker, std::string_view cause, std::string_view explanation);
  void dismiss(FunctionRef<bool(const Worker&)> unwanted);
  ProcessLimits limits_of(Lane lane) const;
  void give_up(Worker& worker);
  bool enforce_limits(Worker& worker, double now);
  void inspect();

  event_base* loop_;
  const Configuration& configuration_;
  ForkServer& forks_;
  std::array<Queue, kLaneCount> queues_;
  std::list<Worker> workers_;
  std::map<std::string_view, uint64_t> failures_{{"crash", 0}, {"memory", 0}, {"timeout", 0}};
  uint64_t last_id_ = 0;
  Watch inspection_;
  bool watching_closely_ = false;
};

}  // namespace bunraku::server
