#include "support/worker_pool.h"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process_tree.h"

namespace bunraku {
namespace {

/// How often the limits of a running job are looked at, in seconds.
constexpr double kWorkerInspectionPeriod = 0.2;

/// What stands before each job and each answer.
struct WorkerFrame {
  uint64_t size = 0;
  uint64_t threw = 0;
};

bool send_exactly(int socket, const char* bytes, size_t size) {
  while (size > 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL));
    if (count < 0) return false;
    bytes += count;
    size -= count;
  }
  return true;
}

bool send_frame(int socket, std::string_view text, bool threw) {
  const WorkerFrame frame{text.size(), threw ? 1U : 0U};
  // In one piece, so that the reader wakes once.
  std::string bytes(reinterpret_cast<const char*>(&frame), sizeof frame);
  bytes += text;
  return send_exactly(socket, bytes.data(), bytes.size());
}

bool receive_exactly(int socket, char* bytes, size_t size) {
  while (size > 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(socket, bytes, size));
    if (count <= 0) return false;
    bytes += count;
    size -= count;
  }
  return true;
}

[[noreturn]] void serve_jobs(WorkerPool::Task& task, size_t team, int socket) {
  WorkerFrame frame;
  while (receive_exactly(socket, reinterpret_cast<char*>(&frame), sizeof frame)) {
    std::string text(frame.size, '\0');
    if (!receive_exactly(socket, text.data(), text.size())) break;
    bool threw = false;
    try {
      text = task.perform(team, text);
    } catch (const std::exception& error) {
      text = error.what();
      threw = true;
    }
    if (!send_frame(socket, text, threw)) break;
  }
  _exit(0);
}

}  // namespace

struct WorkerPool::Worker {
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { end(); }

  /// Kills it unless it has died, and says how it ended.
  std::string end() {
    if (process == 0) return "";
    kill_with_descendants(process);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(std::exchange(process, 0), &status, 0));
    if (WIFSIGNALED(status)) return fmt::format("crashed: {}", strsignal(WTERMSIG(status)));
    return fmt::format("crashed: its process exited with status {}", WEXITSTATUS(status));
  }

  pid_t process = 0;  ///< 0 once it has ended.
  Descriptor socket;
  size_t team = 0;
  size_t jobs_taken = 0;
  std::optional<uint64_t> job;
  double started = 0;
  double inspected = 0;
  std::string answer;  ///< As much as has come.
};

WorkerPool::WorkerPool(Task& task, Options options) : task_(task), options_(options) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::submit(uint64_t id, std::string job, size_t team) {
  if (team >= queues_.size()) queues_.resize(team + 1);
  queues_[team].push_back({id, std::move(job)});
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
      // One that died while it was idle is no fault of this job's.
      if (!send_frame(worker->socket.get(), queue.front().text, false) && worker->jobs_taken > 0) {
        worker->end();
        continue;
      }
      worker->job = queue.front().id;
      worker->started = worker->inspected = monotonic_seconds();
      ++worker->jobs_taken;
      queue.pop_front();
    }
  }
}

WorkerPool::Worker* WorkerPool::free_worker(size_t team) {
  std::erase_if(workers_, [](const std::unique_ptr<Worker>& worker) { return worker->process == 0; });
  size_t members = 0;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker->team != team) continue;
    if (!worker->job) return worker.get();
    ++members;
  }
  return members < std::max<size_t>(options_.workers, 1) ? &fork_worker(team) : nullptr;
}

WorkerPool::Worker& WorkerPool::fork_worker(size_t team) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw system_failure("create", "a socket pair");
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  (void)std::fflush(nullptr);
  const pid_t owner = getpid();
  const pid_t child = fork();
  if (child < 0) throw system_failure("start", "a worker process");
  if (child == 0) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != owner) _exit(1);
    close(ours.get());
    for (const std::unique_ptr<Worker>& other : workers_) close(other->socket.get());
    dup2(STDERR_FILENO, STDOUT_FILENO);
    serve_jobs(task_, team, theirs.get());
  }
  Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
  worker.process = child;
  worker.socket = std::move(ours);
  worker.team = team;
  return worker;
}

bool WorkerPool::watch(double seconds) {
  std::vector<pollfd> watched;
  watched.reserve(workers_.size());
  for (const std::unique_ptr<Worker>& worker : workers_)
    watched.push_back({worker->job ? worker->socket.get() : -1, POLLIN, 0});
  if (poll(watched.data(), watched.size(), seconds > 0 ? static_cast<int>(seconds * 1000) + 1 : 0) < 0) {
    if (errno == EINTR) return false;
    throw system_failure("wait for", "the worker processes");
  }
  for (size_t i = 0; i < watched.size(); ++i) {
    if (watched[i].revents != 0) {
      receive(*workers_[i]);
    } else if (workers_[i]->job) {
      enforce_limits(*workers_[i]);
    }
  }
  return true;
}

void WorkerPool::receive(Worker& worker) {
  char buffer[1 << 16];
  ssize_t count = 0;
  while ((count = recv(worker.socket.get(), buffer, sizeof buffer, MSG_DONTWAIT)) > 0) {
    worker.answer.append(buffer, count);
    WorkerFrame frame;
    if (worker.answer.size() < sizeof frame) continue;
    std::memcpy(&frame, worker.answer.data(), sizeof frame);
    if (worker.answer.size() - sizeof frame < frame.size) continue;
    worker.answer.erase(0, sizeof frame);
    finish(worker, frame.threw != 0 ? Ending::Threw : Ending::Answered, std::exchange(worker.answer, {}));
    if (worker.jobs_taken == options_.jobs_per_worker) worker.end();
    return;
  }
  if (count == 0 || (errno != EAGAIN && errno != EINTR)) finish(worker, Ending::Crashed, worker.end());
}

void WorkerPool::enforce_limits(Worker& worker) {
  const double now = monotonic_seconds();
  if (options_.time_limit > 0 && now - worker.started > options_.time_limit) {
    worker.end();
    finish(worker, Ending::TimedOut,
           fmt::format("did not finish in {:g} second{}", options_.time_limit, options_.time_limit == 1 ? "" : "s"));
  } else if (options_.memory_limit > 0 && now - worker.inspected > kWorkerInspectionPeriod) {
    worker.inspected = now;
    if (resident_bytes(worker.process) <= options_.memory_limit) return;
    worker.end();
    finish(worker, Ending::OutOfMemory, fmt::format("needed more than {} MiB of memory", options_.memory_limit >> 20));
  }
}

void WorkerPool::finish(Worker& worker, Ending ending, std::string text) {
  outcomes_.push_back({worker.job.value_or(0), worker.team, ending, std::move(text)});
  worker.job.reset();
}

size_t processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace bunraku
