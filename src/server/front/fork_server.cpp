#include "server/front/fork_server.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <unordered_map>

#include "server/work/worker.h"
#include "support/function_ref.h"
#include "support/log.h"
#include "support/process_tree.h"

namespace bunraku::server {
namespace {

/// With a socket attached it starts a worker, and without one it kills it.
struct Order {
  uint64_t id = 0;
  Lane lane = Lane::Files;
};

/// What `sendmsg` and `recvmsg` need for an order and its socket.
struct OrderEnvelope {
  explicit OrderEnvelope(Order& order) : part{&order, sizeof order} {}

  iovec part;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

bool send_order(int socket, Order order, int attached) {
  OrderEnvelope envelope(order);
  cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  *header = {.cmsg_len = CMSG_LEN(sizeof attached), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &attached, sizeof attached);
  if (attached < 0) envelope.message.msg_controllen = 0;
  return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope.message, MSG_DONTWAIT | MSG_NOSIGNAL)) > 0;
}

bool receive_order(int socket, Order& order, Descriptor& attached) {
  OrderEnvelope envelope(order);
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.message, MSG_CMSG_CLOEXEC)) <= 0) return false;
  int received = -1;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&envelope.message))
    std::memcpy(&received, CMSG_DATA(header), sizeof received);
  attached = Descriptor(received);
  return true;
}

std::pair<Descriptor, Descriptor> connected_sockets(int type) {
  int ends[2];
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) != 0) throw system_failure("create", "a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// A terminal or a service manager may signal every process of the server, and only the front one is to act on that.
/// Unlike an ignored signal, a handler is not passed on to the programs that a worker runs. Ruby leaves it in place.
void disregard_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaction(number, &action, nullptr);
}

/// Runs `work` as all that is left of a forked process.
[[noreturn]] void run_forked(FunctionRef<void()> work) {
  try {
    work();
    _exit(0);
  } catch (const std::exception& error) {
    log::error(error.what());
    _exit(1);
  }
}

/// The fork server's own side.
class Nursery {
 public:
  Nursery(const Configuration& configuration, int orders) : configuration_(configuration), orders_(orders) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, &usual_signals_);
    deaths_ = Descriptor(signalfd(-1, &children, SFD_CLOEXEC));
    if (!deaths_) throw system_failure("watch", "the workers");
  }

  void run() {
    std::array<pollfd, 2> sources{{{orders_, POLLIN, 0}, {deaths_.get(), POLLIN, 0}}};
    while (TEMP_FAILURE_RETRY(poll(sources.data(), sources.size(), -1)) > 0) {
      if (sources[1].revents != 0) reap();
      if (sources[0].revents != 0 && !obey()) break;
    }
    for (const auto& [process, id] : workers_) kill_with_descendants(process);
    while (TEMP_FAILURE_RETRY(wait(nullptr)) > 0) {
    }
  }

 private:
  bool obey() {
    Order order;
    Descriptor socket;
    if (!receive_order(orders_, order, socket)) return false;
    if (socket) {
      start(order, socket);
    } else {
      std::erase_if(workers_, [&](const auto& worker) {
        if (worker.second == order.id) kill_with_descendants(worker.first);
        return worker.second == order.id;
      });
    }
    return true;
  }

  /// If it cannot, the front process finds the socket closed.
  void start(const Order& order, const Descriptor& socket) {
    const pid_t parent = getpid();
    const pid_t process = fork();
    if (process < 0) log::error(system_failure("start", "a worker").message());
    if (process > 0) workers_[process] = order.id;
    if (process != 0) return;
    run_forked([&] {
      if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) return;
      prctl(PR_SET_NAME, fmt::format("bunraku-{}", lane_name(order.lane)).c_str());
      close(orders_);
      close(deaths_.get());
      sigprocmask(SIG_SETMASK, &usual_signals_, nullptr);
      // Never destroyed, since it may hold Ruby's objects.
      static auto* const worker = new Worker(configuration_);
      worker->serve(socket.get());
    });
  }

  void reap() {
    signalfd_siginfo notice{};
    if (read(deaths_.get(), &notice, sizeof notice) < 0) return;
    int status = 0;
    for (pid_t process = 0; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (workers_.erase(process) == 0 || status == 0) continue;
      log::error(WIFSIGNALED(status)
                     ? fmt::format("Worker {} was ended by a signal: {}", process, strsignal(WTERMSIG(status)))
                     : fmt::format("Worker {} exited with status {}", process, WEXITSTATUS(status)));
    }
  }

  const Configuration& configuration_;
  int orders_;
  Descriptor deaths_;
  sigset_t usual_signals_{};
  std::unordered_map<pid_t, uint64_t> workers_;
};

}  // namespace

ForkServer::ForkServer(const Configuration& configuration, const Descriptor& listener) {
  auto ends = connected_sockets(SOCK_SEQPACKET);
  (void)std::fflush(nullptr);
  process_ = fork();
  if (process_ < 0) throw system_failure("start", "the fork server");
  if (process_ == 0) {
    run_forked([&] {
      close(listener.get());
      close(ends.first.get());
      prctl(PR_SET_NAME, "bunraku-forker");
      disregard_stop_signals();
      Nursery(configuration, ends.second.get()).run();
    });
  }
  socket_ = std::move(ends.first);
}

Descriptor ForkServer::start_worker(uint64_t id, Lane lane) {
  auto ends = connected_sockets(SOCK_STREAM);
  if (!send_order(socket_.get(), {id, lane}, ends.second.get())) throw system_failure("start", "a worker");
  return std::move(ends.first);
}

void ForkServer::kill_worker(uint64_t id) { send_order(socket_.get(), {id}, -1); }

void ForkServer::stop() {
  socket_ = Descriptor();
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

}  // namespace bunraku::server
