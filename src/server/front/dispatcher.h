#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "server/front/fork_server.h"
#include "server/front/watch.h"
#include "server/routes.h"

namespace bunraku::server {

class Metrics;

struct Job {
  Request request;
  /// Called once, with an Answer or a Forward, from the event loop or from `submit` itself.
  std::function<void(Job& job, Reply reply)> finish;
  /// If set, says whether nobody is waiting any more.
  std::function<bool()> abandoned;
  int attempts = 0;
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
  };

  Dispatcher(event_base* loop, const Configuration& configuration, ForkServer& forks, Metrics& metrics);
  ~Dispatcher();

  /// Starts the job, queues it, or finishes it with 503.
  void submit(Job job);
  /// No worker that holds the code of `environment`, or with an empty name any code, takes another job.
  void forget_code(std::string_view environment);
  Load load(Lane lane) const;

 private:
  struct Worker;
  struct Queue {
    std::deque<Job> jobs;
    size_t bytes = 0;
  };

  size_t width(Lane lane) const;
  bool has_room(Lane lane, const std::string& environment) const;
  void run_queue(Lane lane);
  void start(Lane lane, Job job);
  Worker& choose_worker(Lane lane, const std::string& environment, const std::string& version);
  void on_reply(Worker& worker, Reply reply);
  void on_end(Worker& worker, std::string_view problem);
  bool has_grown(Worker& worker) const;
  void retry(Lane lane, Job job);
  void fail_worker(Worker& worker, std::string_view cause, std::string_view explanation);
  void dismiss(FunctionRef<bool(const Worker&)> unwanted);
  bool enforce_limits(Worker& worker, double now);
  void inspect();

  event_base* loop_;
  const Configuration& configuration_;
  ForkServer& forks_;
  Metrics& metrics_;
  std::array<Queue, kLaneCount> queues_;
  std::list<Worker> workers_;
  uint64_t last_id_ = 0;
  Watch inspection_;
  bool watching_closely_ = false;
};

}  // namespace bunraku::server
