#include "support/worker_pool.h"

#include <poll.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/child.h"
#include "support/clock.h"
#include "support/frame_channel.h"
#include "support/process_tree.h"

namespace bunraku {
namespace {

/// How often the limits of a running job are looked at, in seconds.
constexpr double kWorkerInspectionPeriod = 0.2;

class WorkerLogRelay final : public log::Sink {
 public:
  explicit WorkerLogRelay(const FrameChannel& channel) : channel_(channel) { log::options().console = false; }
  void write(const log::Entry& entry) override { channel_.send(packed(entry), Frame::Kind::Log); }

 private:
  const FrameChannel& channel_;
};

}  // namespace

struct WorkerPool::Worker {
  Child process;
  FrameChannel channel;
  size_t team = 0;
  size_t jobs_taken = 0;
  std::optional<uint64_t> job;
  ProcessLimits limits;
  double started = 0;
  double inspected = 0;
};

void WorkerPool::Task::report_progress(std::string_view progress) const {
  channel_->send(progress, Frame::Kind::Progress);
}

WorkerPool::WorkerPool(Task& task, Options options) : task_(task), options_(options) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::submit(uint64_t id, std::string job, size_t team, double seconds) {
  if (team >= queues_.size()) queues_.resize(team + 1);
  queues_[team].push_back({id, std::move(job), seconds});
  ++unfinished_;
  start_jobs();
}

std::optional<WorkerPool::Outcome> WorkerPool::next(double seconds) {
  const double deadline = monotonic_seconds() + seconds;
  while (outcomes_.empty()) {
    if (seconds < 0 && unfinished_ == 0) return std::nullopt;
    const double left = seconds < 0 ? kWorkerInspectionPeriod : deadline - monotonic_seconds();
    const bool undisturbed = watch(std::clamp(left, 0.0, kWorkerInspectionPeriod));
    start_jobs();
    if (outcomes_.empty() && (!undisturbed || left <= 0)) return std::nullopt;
  }
  Outcome outcome = std::move(outcomes_.front());
  outcomes_.pop_front();
  --unfinished_;
  return outcome;
}

void WorkerPool::start_jobs() {
  for (size_t team = 0; team < queues_.size(); ++team) {
    std::deque<Job>& queue = queues_[team];
    while (!queue.empty()) {
      Worker* worker = free_worker(team);
      if (worker == nullptr) break;
      // A worker that died while it was idle must not fail this job.
      if (!worker->channel.send(queue.front().bytes) && worker->jobs_taken > 0) {
        worker->process.kill();
        continue;
      }
      worker->job = queue.front().id;
      worker->limits = options_.limits;
      if (queue.front().seconds > 0) worker->limits.seconds = queue.front().seconds;
      worker->started = worker->inspected = monotonic_seconds();
      ++worker->jobs_taken;
      queue.pop_front();
    }
  }
}

WorkerPool::Worker* WorkerPool::free_worker(size_t team) {
  std::erase_if(workers_, [](const std::unique_ptr<Worker>& worker) { return worker->process.id() == 0; });
  size_t members = 0;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker->team != team) continue;
    if (!worker->job) return worker.get();
    ++members;
  }
  return members < std::max<size_t>(options_.workers, 1) ? &fork_worker(team) : nullptr;
}

WorkerPool::Worker& WorkerPool::fork_worker(size_t team) {
  auto ends = socket_pair();
  Child process(
      [&] {
        ends.first = Descriptor();
        return serve_jobs(team, std::move(ends.second));
      },
      {.kills_descendants = options_.kills_descendants, .fork = options_.fork});
  return *workers_.emplace_back(new Worker{std::move(process), FrameChannel(std::move(ends.first)), team});
}

int WorkerPool::serve_jobs(size_t team, Descriptor socket) {
  for (const std::unique_ptr<Worker>& other : workers_) other->channel = FrameChannel();
  dup2(STDERR_FILENO, STDOUT_FILENO);
  FrameChannel channel(std::move(socket));
  task_.channel_ = &channel;
  std::optional<WorkerLogRelay> relay;
  if (options_.relays_log) relay.emplace(channel);
  while (const std::optional<std::string> job = channel.receive()) {
    if (!channel.send_result([&] { return task_.perform(team, *job); })) break;
  }
  return 0;
}

bool WorkerPool::watch(double seconds) {
  std::vector<pollfd> watched;
  watched.reserve(workers_.size());
  for (const std::unique_ptr<Worker>& worker : workers_)
    watched.push_back({worker->job ? worker->channel.socket() : -1, POLLIN, 0});
  if (poll(watched.data(), watched.size(), seconds > 0 ? static_cast<int>(seconds * 1000) + 1 : 0) < 0) {
    if (errno == EINTR) return false;
    throw system_failure("wait for", "the worker processes");
  }
  for (size_t i = 0; i < watched.size(); ++i) {
    Worker& worker = *workers_[i];
    const bool heard = watched[i].revents != 0;
    if (heard) receive(worker);
    // An answer that is arriving is in time, however long the caller took to come for it.
    if (worker.job && !(heard && worker.channel.is_receiving_answer())) enforce_limits(worker);
  }
  return true;
}

void WorkerPool::receive(Worker& worker) {
  if (!worker.channel.fill())
    return finish(worker, Ending::Crashed, "crashed: its process " + worker.process.kill().describe());
  while (worker.job) {
    std::optional<Frame> frame = worker.channel.take();
    if (!frame) return;
    switch (frame->kind) {
      case Frame::Kind::Progress: task_.on_progress(*worker.job, frame->bytes); break;
      case Frame::Kind::Log: task_.on_log(*worker.job, Unpacker(frame->bytes).get<log::Entry>()); break;
      case Frame::Kind::Value: finish(worker, Ending::Answered, std::move(frame->bytes)); break;
      case Frame::Kind::Error:
        const Error error = Unpacker(frame->bytes).error();
        finish(worker, Ending::Threw, error.message(), error);
    }
  }
  if (worker.jobs_taken == options_.jobs_per_worker) worker.process.kill();
}

void WorkerPool::enforce_limits(Worker& worker) {
  const double now = monotonic_seconds();
  const bool measures = worker.limits.bytes > 0 && now - worker.inspected > kWorkerInspectionPeriod;
  if (measures) worker.inspected = now;
  const Limit limit = worker.limits.passed(now - worker.started, measures ? resident_bytes(worker.process.id()) : 0);
  if (limit == Limit::None) return;
  worker.process.kill();
  finish(worker, limit == Limit::Time ? Ending::TimedOut : Ending::OutOfMemory, worker.limits.describe(limit));
}

void WorkerPool::finish(Worker& worker, Ending ending, std::string text, std::optional<Error> error) {
  outcomes_.push_back({worker.job.value_or(0), worker.team, ending, std::move(text), std::move(error)});
  worker.job.reset();
}

size_t processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace bunraku
