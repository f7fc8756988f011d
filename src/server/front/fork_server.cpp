#include "server/front/fork_server.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/decoder.h>
#include <openssl/evp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <list>

#include "pipeline/own_command.h"
#include "ruby/cache.h"
#include "ruby/forks.h"
#include "server/confinement/worker_cache.h"
#include "server/work/key_relay.h"
#include "server/work/worker.h"
#include "support/frame_channel.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/process_tree.h"

namespace bunraku::server {
namespace {

/// An order with a socket attached starts a worker, and an order without one kills that worker.
struct Order {
  uint64_t id = 0;
  Lane lane = Lane::Files;
  std::array<char, NAME_MAX> environment{};  ///< Padded with NULs. Empty if the worker has none, or it would not fit.
};

/// Every worker reads certificates, and would otherwise build OpenSSL's tables of algorithms for itself.
void prepare_openssl() {
  static bool done = false;
  if (std::exchange(done, true)) return;
  OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, nullptr);
  EVP_KEYMGMT_do_all_provided(nullptr, [](EVP_KEYMGMT*, void*) {}, nullptr);
  OSSL_DECODER_do_all_provided(nullptr, [](OSSL_DECODER*, void*) {}, nullptr);
  EVP_MD_do_all_provided(nullptr, [](EVP_MD*, void*) {}, nullptr);
}

std::string_view environment_in(const Order& order) {
  return {order.environment.data(), strnlen(order.environment.data(), order.environment.size())};
}

/// What `sendmsg` and `recvmsg` need for an order and its socket.
struct OrderMessage {
  explicit OrderMessage(Order& order) : part{&order, sizeof order} {}

  iovec part;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

bool send_order(int socket, Order order, int attached) {
  OrderMessage envelope(order);
  cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  *header = {.cmsg_len = CMSG_LEN(sizeof attached), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &attached, sizeof attached);
  if (attached < 0) envelope.message.msg_controllen = 0;
  return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope.message, MSG_DONTWAIT | MSG_NOSIGNAL)) > 0;
}

bool receive_order(int socket, Order& order, Descriptor& attached) {
  OrderMessage envelope(order);
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.message, MSG_CMSG_CLOEXEC)) <= 0) return false;
  int received = -1;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&envelope.message))
    std::memcpy(&received, CMSG_DATA(header), sizeof received);
  attached = Descriptor(received);
  return true;
}

/// A terminal or a service manager may signal every process of the server, and only the front one is to act on that.
/// Unlike an ignored signal, a handler is not passed on to the programs that a worker runs. Ruby leaves it in place.
void ignore_stop_signals() {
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

/// What runs in the fork server.
class ForkServerLoop {
 public:
  ForkServerLoop(const Configuration& configuration, int orders) : configuration_(configuration), orders_(orders) {
    const sigset_t children = signal_set({SIGCHLD});
    sigprocmask(SIG_BLOCK, &children, &usual_signals_);
    deaths_ = Descriptor(signalfd(-1, &children, SFD_CLOEXEC));
    if (!deaths_) throw system_failure("watch", "the workers");
  }

  void run() {
    std::array<pollfd, 2> sources{{{orders_, POLLIN, 0}, {deaths_.get(), POLLIN, 0}}};
    while (TEMP_FAILURE_RETRY(poll(sources.data(), sources.size(), -1)) > 0) {
      if (sources[1].revents != 0) reap();
      if (sources[0].revents != 0 && !take_order()) break;
    }
    for (const Forked& forked : children_) kill_with_descendants(forked.child.id());
  }

 private:
  /// A worker, or its key relay.
  struct Forked {
    uint64_t worker_id;
    Child child;
    bool killed = false;
  };

  bool take_order() {
    Order order;
    Descriptor socket;
    if (!receive_order(orders_, order, socket)) return false;
    if (socket) {
      start(order, socket);
      return true;
    }
    // They are reaped later, since a process that waits for a disk can take long to die.
    for (Forked& forked : children_) {
      if (forked.worker_id == order.id && !std::exchange(forked.killed, true)) kill_with_descendants(forked.child.id());
    }
    return true;
  }

  /// If no worker can be started, the front process finds the socket closed.
  void start(const Order& order, Descriptor& socket) {
    try {
      if (configuration_.is_server) prepare_openssl();
      if (serves_one_environment(order.lane)) boot_ruby();
      Descriptor relay = configuration_.is_server && needs_key_relay(configuration_.settings, order.lane)
                             ? start_relay(order, socket)
                             : Descriptor();
      fork_child(order.id, lane_name(order.lane), [&] {
        if (configuration_.is_server) ruby::impose_cache(open_worker_cache(configuration_, environment_in(order)));
        // Never destroyed, since it may hold Ruby's objects.
        static auto* const worker = new Worker(configuration_, order.lane, std::move(relay));
        die_with_parent(process_);
        worker->serve(std::move(socket));
      });
    } catch (const Error& error) {
      log::diagnostic(error);
    }
  }

  void boot_ruby() {
    ruby::boot_for_children();
    // Ruby's handler may have taken a SIGCHLD meanwhile.
    forget_ended_children();
  }

  /// Returns the worker's end of the relay's socket.
  Descriptor start_relay(const Order& order, const Descriptor& workers_socket) {
    auto ends = socket_pair();
    fork_child(order.id, "relay", [&] {
      close(workers_socket.get());
      close(ends.first.get());
      if (configuration_.own_account) configuration_.own_account->become();
      die_with_parent(process_);
      serve_key_relay(configuration_, std::move(ends.second));
    });
    return std::move(ends.first);
  }

  void fork_child(uint64_t id, std::string_view name, FunctionRef<void()> work) {
    const auto run_child = [&] {
      prctl(PR_SET_NAME, fmt::format("bunraku-{}", name).c_str());
      close(orders_);
      close(deaths_.get());
      sigprocmask(SIG_SETMASK, &usual_signals_, nullptr);
      work();
      return 0;
    };
    children_.push_back({id, Child(run_child, {.fork = ruby::fork_with_ruby})});
  }

  void reap() {
    signalfd_siginfo notice{};
    if (read(deaths_.get(), &notice, sizeof notice) >= 0) forget_ended_children();
  }

  void forget_ended_children() {
    std::erase_if(children_, [](Forked& forked) {
      if (!forked.child.has_ended()) return false;
      const pid_t process = forked.child.id();
      const ExitStatus status = forked.child.wait();
      if (!forked.killed && !status.succeeded()) log::error(fmt::format("Worker {} {}", process, status.describe()));
      return true;
    });
  }

  const Configuration& configuration_;
  pid_t process_ = getpid();
  int orders_;
  Descriptor deaths_;
  sigset_t usual_signals_{};
  std::list<Forked> children_;
};

}  // namespace

ForkServer::ForkServer(const Configuration& configuration, const Descriptor& listener) {
  auto ends = socket_pair(SOCK_SEQPACKET);
  const auto serve = [&] {
    close(listener.get());
    close(ends.first.get());
    prctl(PR_SET_NAME, "bunraku-forker");
    close_inherited_descriptors();
    ignore_stop_signals();
    release_reload_signal();
    ForkServerLoop(configuration, ends.second.get()).run();
    return 0;
  };
  // When this process dies the socket closes, and the fork server kills the workers' programs before it ends.
  process_.emplace(serve, ChildOptions{.death_signal = 0});
  socket_ = std::move(ends.first);
}

Descriptor ForkServer::start_worker(uint64_t id, Lane lane, std::string_view environment) {
  Order order{.id = id, .lane = lane};
  if (environment.size() <= order.environment.size()) environment.copy(order.environment.data(), environment.size());
  auto ends = socket_pair();
  if (!send_order(socket_.get(), order, ends.second.get())) throw system_failure("start", "a worker");
  return std::move(ends.first);
}

void ForkServer::kill_worker(uint64_t id) { send_order(socket_.get(), {id}, -1); }

void ForkServer::stop() {
  socket_ = Descriptor();
  process_->wait();
}

}  // namespace bunraku::server
