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

#include "pipeline/own_command.h"
#include "server/work/key_relay.h"
#include "server/work/worker.h"
#include "support/function_ref.h"
#include "support/log.h"
#include "support/log_escaping.h"
#include "support/number_text.h"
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

/// Whoever started the server may have left any file open. Each descriptor that we opened ourselves is close-on-exec.
void close_inherited_descriptors() {
  for (const std::string& name : list_directory("/proc/self/fd")) {
    const auto descriptor = static_cast<int>(leading_integer(name).value_or(0));
    if (descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0) close(descriptor);
  }
}

/// Runs `work` as all that is left of a forked process.
[[noreturn]] void run_forked(FunctionRef<void()> work) {
  try {
    work();
    _exit(0);
  } catch (const Error& error) {
    log::diagnostic(error);
    _exit(1);
  } catch (const std::exception& error) {
    log::error(error.what());
    _exit(1);
  }
}

/// The fork server's own side.
class ForkServerLoop {
 public:
  ForkServerLoop(const Configuration& configuration, int orders) : configuration_(configuration), orders_(orders) {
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
    try {
      Descriptor relay =
          needs_key_relay(configuration_.settings, order.lane) ? start_relay(order, socket) : Descriptor();
      fork_child(order.id, lane_name(order.lane), [&] {
        // Never destroyed, since it may hold Ruby's objects.
        static auto* const worker = new Worker(configuration_, order.lane, std::move(relay));
        if (die_with_fork_server()) worker->serve(socket.get());
      });
    } catch (const Error& error) {
      log::diagnostic(error);
    }
  }

  /// Returns the worker's end of the socket to it.
  Descriptor start_relay(const Order& order, const Descriptor& workers_socket) {
    auto ends = connected_sockets(SOCK_STREAM);
    fork_child(order.id, "relay", [&] {
      close(workers_socket.get());
      close(ends.first.get());
      if (configuration_.own_account) configuration_.own_account->become();
      if (die_with_fork_server()) serve_key_relay(configuration_, ends.second.get());
    });
    return std::move(ends.first);
  }

  void fork_child(uint64_t id, std::string_view name, FunctionRef<void()> work) {
    const pid_t process = fork();
    if (process < 0) throw system_failure("start", "a worker");
    if (process > 0) {
      workers_[process] = id;
      return;
    }
    run_forked([&] {
      prctl(PR_SET_NAME, fmt::format("bunraku-{}", name).c_str());
      close(orders_);
      close(deaths_.get());
      sigprocmask(SIG_SETMASK, &usual_signals_, nullptr);
      work();
    });
  }

  /// False if it has died already. A change of user cancels this, and so must come first.
  bool die_with_fork_server() const { return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == process_; }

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
  pid_t process_ = getpid();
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
      close_inherited_descriptors();
      disregard_stop_signals();
      release_reload_signal();
      ForkServerLoop(configuration, ends.second.get()).run();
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
