#include "rollout/crew.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "support/clock.h"
#include "support/error.h"

namespace bunraku::rollout {
namespace {

/// A node that is out of time needs a moment to stop its run and say so.
constexpr double kWorkerGrace = 5;

Outcome outcome_of_work(Channel& channel, FunctionRef<Outcome(Progress&)> work) {
  Progress progress(channel);
  try {
    return work(progress);
  } catch (const Error& error) {
    if (error.name() == "node-disabled") return Outcome::disabled(error.message());
    const NodeState state = error.name() == "unreachable" ? NodeState::Unreachable
                            : error.name() == "timed-out" ? NodeState::TimedOut
                                                          : NodeState::Failed;
    return {state, error.render()};
  } catch (const std::exception& error) {
    return {NodeState::Failed, fmt::format("internal error: {}", error.what())};
  }
}

[[noreturn]] void become_worker(pid_t parent, Descriptor output, FunctionRef<Outcome(Progress&)> work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // Ctrl-C is for the rollout alone, and so is standard output.
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) (void)std::signal(number, SIG_DFL);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Channel channel(Descriptor(), std::move(output));
  const LogRelay relay(channel);
  channel.send(outcome_of_work(channel, work).to_message());
  _exit(0);
}

}  // namespace

Crew::~Crew() {
  for (const Worker& worker : workers_) dismiss(worker);
}

void Crew::dismiss(const Worker& worker) {
  kill(worker.process, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(worker.process, nullptr, 0));
}

void Crew::start(size_t id, double seconds, FunctionRef<Outcome(Progress&)> work) {
  Pipe pipe = Pipe::open();
  const pid_t parent = getpid();
  const pid_t process = fork();
  if (process < 0) throw system_failure("start", "a process");
  if (process == 0) become_worker(parent, std::move(pipe.writer), work);
  workers_.push_back(
      {id, process, Channel(std::move(pipe.reader), Descriptor()), monotonic_seconds() + seconds + kWorkerGrace});
}

std::optional<Outcome> Crew::hear(Worker& worker, Listener& listener) {
  if (!worker.channel.fill()) {
    return Outcome{NodeState::Failed, fmt::format("its process here crashed while {}", state_name(worker.state))};
  }
  while (const std::optional<Message> message = worker.channel.take()) {
    if (message->is("log")) {
      listener.on_log(worker.id, LogRelay::entry_in(*message));
      continue;
    }
    Outcome outcome = Outcome::from(*message);
    if (!is_at_work(outcome.state)) return outcome;
    worker.state = outcome.state;
    listener.on_progress(worker.id, outcome);
  }
  return std::nullopt;
}

void Crew::listen(double seconds, Listener& listener) {
  std::vector<pollfd> watched;
  for (const Worker& worker : workers_) watched.push_back({worker.channel.input(), POLLIN, 0});
  if (poll(watched.data(), watched.size(), static_cast<int>(seconds * 1000)) < 0) return;
  auto worker = workers_.begin();
  for (const pollfd& descriptor : watched) {
    std::optional<Outcome> outcome = descriptor.revents != 0 ? hear(*worker, listener) : std::nullopt;
    if (!outcome && monotonic_seconds() >= worker->deadline) {
      outcome = {NodeState::TimedOut, fmt::format("it was still {}", state_name(worker->state))};
    }
    if (!outcome) {
      ++worker;
      continue;
    }
    const size_t id = worker->id;
    dismiss(*worker);
    worker = workers_.erase(worker);
    listener.on_progress(id, *outcome);
  }
}

}  // namespace bunraku::rollout
