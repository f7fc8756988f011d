#include "server/front/dispatcher.h"

#include <algorithm>

#include "server/front/worker_link.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/process_tree.h"

namespace bunraku::server {
namespace {

constexpr double kBusyInspectionPeriod = 0.05;
constexpr double kIdleInspectionPeriod = 5;
constexpr double kIdleTimeout = 900;
constexpr double kMaintenanceTimeout = 3600;
constexpr int kMostAttempts = 10;
/// However small they are: each takes a descriptor here, and two processes.
constexpr size_t kMostKeptWorkers = 200;
/// A worker's usual size is the most that it reaches in so many jobs.
constexpr int kJobsToSettle = 20;

constexpr std::string_view kGivenUp = "the client has left, or the server is stopping";

void postpone(Job& job, std::string_view reason) { job.finish(job, error_reply(job.request.path, 503, reason)); }

/// Parsing and storing a body is not the compile's doing, so the limits on a worker grow with the body.
ProcessLimits with_room_for_body(ProcessLimits limits, const Job& job) {
  constexpr size_t kWorkerBytesPerBodyByte = 32;
  constexpr double kBodyBytesPerSecond = 256 << 10;
  limits.seconds += static_cast<double>(job.request.body.size()) / kBodyBytesPerSecond;
  limits.bytes += job.request.body.size() * kWorkerBytesPerBodyByte;
  return limits;
}

std::string environment_for(Lane lane, const Job& job) {
  return serves_one_environment(lane) ? job.request.environment : "";
}

/// Empty for the latest.
std::string version_for(const Job& job) { return job.request.superseded ? job.request.version : ""; }

}  // namespace

struct Dispatcher::Worker {
  uint64_t id = 0;
  Lane lane = Lane::Files;
  std::string environment;  ///< Whose code it holds, if any.
  std::string version;      ///< Of that code, if it is not the latest.
  double started = monotonic_seconds();
  std::unique_ptr<WorkerLink> link;
  pid_t process = 0;  ///< Known from its first job on.

  std::optional<Job> job;
  bool took_job = false;   ///< From then on the job fails with the worker, and is not given to another.
  double since = started;  ///< When its last job began, reported progress or ended.
  bool dismissed = false;
  int jobs_done = 0;
  size_t size = 0;  ///< After its last job.
  size_t usual_size = 0;

  void on_progress(pid_t reported) {
    // The first report comes before any module code has run. A later one could name a smaller process.
    if (process == 0) process = reported;
    if (job && std::exchange(took_job, true)) since = monotonic_seconds();
  }
};

Dispatcher::Dispatcher(event_base* loop, const Configuration& configuration, ForkServer& forks)
    : loop_(loop), configuration_(configuration), forks_(forks), inspection_(loop, [this] { inspect(); }) {}

Dispatcher::~Dispatcher() = default;

size_t Dispatcher::width(Lane lane) const {
  if (lane == Lane::Revocations) return 1;
  // `server_workers` is there to bound compiles. The others mostly wait, for a disk or a program.
  return lane == Lane::Compile ? configuration_.workers : std::max<size_t>(configuration_.workers, 4);
}

/// An environment that has nothing under way may go beyond the lane's width, so that another whose code hangs cannot
/// hold it up.
bool Dispatcher::has_room(Lane lane, const std::string& environment) const {
  size_t busy = 0;
  bool served = false;
  for (const Worker& worker : workers_) {
    if (worker.lane != lane || !worker.job) continue;
    ++busy;
    served = served || worker.environment == environment;
  }
  return busy < width(lane) * (served ? 1 : 2);
}

void Dispatcher::submit(Job job) {
  const Lane lane = route_named(job.request.route).lane;
  Queue& queue = queue_of(lane);
  if (has_room(lane, environment_for(lane, job))) {
    start(lane, std::move(job));
  } else if (queue.jobs.size() >= configuration_.queue_limit || queue.bytes >= 4 * configuration_.request_limit) {
    postpone(job, "the server has too much to do; try again later");
  } else {
    queue.bytes += job.request.body.size();
    queue.jobs.push_back(std::move(job));
  }
}

void Dispatcher::run_queue(Lane lane) {
  Queue& queue = queue_of(lane);
  while (true) {
    std::string blocked = "?";
    const auto next = std::ranges::find_if(queue.jobs, [&](const Job& job) {
      std::string environment = environment_for(lane, job);
      if (environment != blocked && has_room(lane, environment)) return true;
      blocked = std::move(environment);
      return false;
    });
    if (next == queue.jobs.end()) return;
    Job job = std::move(*next);
    queue.jobs.erase(next);
    queue.bytes -= job.request.body.size();
    if (job.abandoned && job.abandoned()) {
      postpone(job, kGivenUp);
    } else {
      start(lane, std::move(job));
    }
  }
}

void Dispatcher::start(Lane lane, Job job) {
  Worker* worker = nullptr;
  try {
    worker = &choose_worker(lane, environment_for(lane, job), version_for(job));
    job.request.crowded = count(lane) > usual_count(lane);
    worker->link->send(job.request);
  } catch (const Error& error) {
    log::error(error.message());
    return postpone(job, error.message());
  }
  ++job.attempts;
  worker->job = std::move(job);
  worker->took_job = false;
  worker->since = monotonic_seconds();
  if (!watching_closely_) inspection_.after(kBusyInspectionPeriod);
  watching_closely_ = true;
}

/// Prefers the worker that was busy last, so that a quiet server needs few.
Dispatcher::Worker& Dispatcher::choose_worker(Lane lane, const std::string& environment, const std::string& version) {
  Worker* latest = nullptr;
  for (Worker& worker : workers_) {
    if (worker.lane != lane || worker.job) continue;
    const bool suits = worker.environment == environment && worker.version == version;
    if (suits && (latest == nullptr || worker.since > latest->since)) latest = &worker;
  }
  if (latest != nullptr) return *latest;
  make_way(lane);

  Descriptor socket = forks_.start_worker(++last_id_, lane, environment);
  Worker& worker =
      workers_.emplace_back(Worker{.id = last_id_, .lane = lane, .environment = environment, .version = version});
  worker.link = std::make_unique<WorkerLink>(
      loop_, std::move(socket), configuration_.largest_message(),
      WorkerLink::Callbacks{[&worker](pid_t process) { worker.on_progress(process); },
                            [this, &worker](Reply reply) { on_reply(worker, std::move(reply)); },
                            [this, &worker](std::string_view problem) { on_end(worker, problem); }});
  ++queue_of(lane).worker_starts;
  return worker;
}

/// How many workers a lane may keep, whatever their size.
size_t Dispatcher::usual_count(Lane lane) const { return std::max<size_t>(4 * width(lane), 8); }

size_t Dispatcher::count(Lane lane) const { return std::ranges::count(workers_, lane, &Worker::lane); }

/// Before a new worker starts, dismisses those that have been idle longest, for as long as there are too many.
void Dispatcher::make_way(Lane lane) {
  while (count(lane) >= usual_count(lane)) {
    size_t memory = 0;
    const Worker* longest_idle = nullptr;
    for (const Worker& worker : workers_) {
      memory += worker.size;
      if (worker.lane != lane || worker.job) continue;
      if (longest_idle == nullptr || worker.since < longest_idle->since) longest_idle = &worker;
    }
    if (longest_idle == nullptr || (memory < configuration_.worker_memory && count(lane) < kMostKeptWorkers)) return;
    dismiss([&](const Worker& one) { return &one == longest_idle; });
  }
}

void Dispatcher::on_end(Worker& worker, std::string_view problem) {
  // A worker that has crashed is only reaped, so that the fork server can say how it ended.
  if (problem.empty()) return fail_worker(worker, "crash", "crashed; the server's log says how");
  forks_.kill_worker(worker.id);
  fail_worker(worker, "crash", fmt::format("was killed: {}", problem));
}

void Dispatcher::on_piece(Worker& worker, const Reply& piece) {
  if (!worker.job || !worker.job->on_piece) return on_end(worker, "it sent its reply in pieces");
  worker.job->on_piece(piece, [this, id = worker.id] {
    const auto found = std::ranges::find(workers_, id, &Worker::id);
    if (found != workers_.end()) found->link->resume();
  });
}

void Dispatcher::on_reply(Worker& worker, Reply reply) {
  if (reply.kind == Reply::Kind::Piece) return on_piece(worker, reply);
  if (!worker.job) return;
  const Lane lane = worker.lane;
  const uint64_t id = worker.id;
  const double began = std::exchange(worker.since, monotonic_seconds());
  Job job = std::move(*worker.job);
  worker.job.reset();
  if (reply.kind == Reply::Kind::Stale) {
    // Other workers of this environment are stale too, unless they started after this check began.
    const std::string environment = worker.environment;
    const std::string version = worker.version;
    dismiss([&](const Worker& other) {
      return other.lane == lane && other.environment == environment && other.version == version &&
             (other.id == id || other.started <= began);
    });
    retry(lane, std::move(job));
  } else if (reply.kind == Reply::Kind::Superseded) {
    if (worker.dismissed) dismiss([&](const Worker& other) { return other.id == id; });
    job.request.superseded = true;
    retry(lane, std::move(job));
  } else {
    if (worker.dismissed || has_grown(worker)) dismiss([&](const Worker& other) { return other.id == id; });
    // The queue goes first, or a request that is passed on would overtake those in it.
    run_queue(lane);
    job.finish(job, std::move(reply));
  }
}

/// Caches fill, and modules' Ruby may leak. Replacing a worker that has grown keeps the server's memory flat.
bool Dispatcher::has_grown(Worker& worker) const {
  constexpr size_t kSlack = size_t{8} << 20;
  const size_t size = worker.size = resident_bytes(worker.process);
  if (++worker.jobs_done <= kJobsToSettle) worker.usual_size = std::max(worker.usual_size, size);
  return size > configuration_.limits.bytes / 2 || size > worker.usual_size + (worker.usual_size / 4) + kSlack;
}

void Dispatcher::retry(Lane lane, Job job) {
  if (job.attempts < kMostAttempts) {
    queue_of(lane).bytes += job.request.body.size();
    queue_of(lane).jobs.push_front(std::move(job));
  } else {
    postpone(job, "no worker could take the request");
  }
  run_queue(lane);
}

void Dispatcher::fail_worker(Worker& worker, std::string_view cause, std::string_view explanation) {
  const Lane lane = worker.lane;
  const bool took_job = worker.took_job;
  std::optional<Job> job = std::move(worker.job);
  workers_.remove_if([&](const Worker& other) { return &other == &worker; });
  if (!job) return;
  if (!took_job) return retry(lane, std::move(*job));
  ++failures_[cause];
  const Request& request = job->request;
  const std::string message =
      fmt::format("the worker for {} {}", request.path.empty() ? request.route : request.path, explanation);
  log::error(message);
  run_queue(lane);
  job->finish(*job, error_reply(request.path, 500, message));
}

/// Idle workers end at once, and busy ones after their job.
void Dispatcher::dismiss(FunctionRef<bool(const Worker&)> unwanted) {
  for (Worker& worker : workers_) worker.dismissed = worker.dismissed || unwanted(worker);
  workers_.remove_if([](const Worker& worker) { return worker.dismissed && !worker.job; });
}

void Dispatcher::forget_code(std::string_view environment) {
  dismiss([&](const Worker& worker) {
    return serves_one_environment(worker.lane) && (environment.empty() || worker.environment == environment);
  });
}

ProcessLimits Dispatcher::limits_of(Lane lane) const {
  ProcessLimits limits = configuration_.limits;
  if (lane == Lane::Maintenance) {
    limits.seconds = kMaintenanceTimeout;
    limits.time_setting = {};
  } else if (lane == Lane::Queries) {
    limits.seconds = configuration_.query_timeout;
    limits.time_setting = "query_timeout";
  }
  return limits;
}

/// Nothing else can stop a worker in the midst of a query or a compile.
void Dispatcher::give_up(Worker& worker) {
  const Lane lane = worker.lane;
  std::optional<Job> job = std::move(worker.job);
  forks_.kill_worker(worker.id);
  workers_.remove_if([&](const Worker& other) { return &other == &worker; });
  run_queue(lane);
  if (job) postpone(*job, kGivenUp);
}

/// True if the worker has passed a limit or works for nobody, and is gone.
bool Dispatcher::enforce_limits(Worker& worker, double now) {
  if (!worker.job) return false;
  // A server lets a page of the console end by itself, since nothing there would clear away the files of a `why`.
  const bool may_stop = worker.lane == Lane::Queries || !configuration_.is_server;
  if (may_stop && worker.job->abandoned && worker.job->abandoned()) {
    give_up(worker);
    return true;
  }
  const ProcessLimits limits = limits_of(worker.lane);
  // The database stops a query at the same limit, and that costs no worker.
  const double grace = worker.lane == Lane::Queries ? 2 : 0;
  const size_t resident = worker.took_job ? resident_bytes(worker.process) : 0;
  const Limit passed = with_room_for_body(limits, *worker.job).passed(now - worker.since - grace, resident);
  if (passed == Limit::None) return false;
  forks_.kill_worker(worker.id);
  fail_worker(worker, passed == Limit::Time ? "timeout" : "memory", limits.describe(passed));
  return true;
}

void Dispatcher::inspect() {
  const double now = monotonic_seconds();
  // A failure starts other jobs, which may dismiss any worker, so the search then begins anew.
  for (auto at = workers_.begin(); at != workers_.end();)
    at = enforce_limits(*at, now) ? workers_.begin() : std::next(at);
  dismiss([&](const Worker& worker) { return !worker.job && now - worker.since > kIdleTimeout; });
  watching_closely_ = std::ranges::any_of(workers_, [](const Worker& worker) { return worker.job.has_value(); });
  inspection_.after(watching_closely_ ? kBusyInspectionPeriod : kIdleInspectionPeriod);
}

std::array<Dispatcher::Load, kLaneCount> Dispatcher::loads() const {
  std::array<Load, kLaneCount> loads;
  for (size_t i = 0; const Queue& queue : queues_)
    loads.at(i++) = {.queued = queue.jobs.size(), .starts = queue.worker_starts};
  for (const Worker& worker : workers_) {
    Load& load = loads.at(static_cast<size_t>(worker.lane));
    ++(worker.job ? load.busy : load.idle);
    load.memory += resident_bytes(worker.process);
  }
  return loads;
}

}  // namespace bunraku::server
