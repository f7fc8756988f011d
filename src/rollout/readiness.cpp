#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "engine/signals.h"
#include "http/http_client.h"
#include "rollout/node_work.h"
#include "support/clock.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

constexpr size_t kLongestTcpReply = size_t{1} << 20;
constexpr size_t kLongestHttpReply = size_t{64} << 20;
constexpr double kLongestPauseInReply = 2;

/// Waits until `events` are possible on `fd`. False if `deadline`, a moment of `monotonic_seconds`, comes first.
bool await_descriptor(int fd, int16_t events, double deadline) {
  for (double left = 0; (left = deadline - monotonic_seconds()) > 0;) {
    pollfd watched{fd, events, 0};
    if (poll(&watched, 1, static_cast<int>(std::min(left, 60.0) * 1000) + 1) > 0) return true;
  }
  return false;
}

/// One try of a check. `run` throws Error with the reason if it does not pass.
class Probe {
 public:
  Probe(const NodeWork& work, const Check& check, double deadline) : work_(work), check_(check), deadline_(deadline) {}

  void run() const {
    const std::string answer = check_.sort == Check::Sort::Command ? run_command()
                               : check_.sort == Check::Sort::Http  ? fetch()
                                                                   : exchange_over_tcp();
    if (!is_expected(answer))
      throw Error("not-ready", "the answer does not match /{}/{}", check_.expect, last_line(answer));
  }

 private:
  std::string for_node(std::string_view text) const { return replace_all(text, kNodeMark, work_.node); }
  double seconds_left() const { return std::max(deadline_ - monotonic_seconds(), 0.01); }

  bool is_expected(std::string_view answer) const {
    return check_.expect.empty() || Regex::get(check_.expect).matches(utf8::scrub(answer));
  }

  static std::string last_line(std::string_view answer) {
    constexpr size_t kLongest = 200;
    const std::string_view text = trim(answer);
    return text.empty() ? "" : ": " + std::string(text.substr(text.rfind('\n') + 1, kLongest));
  }

  std::string run_command() const {
    transport::Command command{.environment = {"BUNRAKU_NODE=" + work_.node}, .timeout = seconds_left()};
    if (!check_.script.empty()) command.arguments = {"sh", "-c", check_.script};
    for (const std::string& argument : check_.arguments) command.arguments.push_back(for_node(argument));
    const ConnectionOptions local{.transport = Transport::Local};
    transport::CommandResult result =
        transport::run_command(check_.from == "controller" ? local : work_.stage.options.connection,
                               check_.from == "node" ? work_.node : check_.from, command);
    if (result.status == 0) return std::move(result.output);
    throw Error("not-ready", "it exited with {}{}", result.status, last_line(result.output));
  }

  std::string fetch() const {
    HttpReply reply = HttpClient(work_.settings)
                          .send({.url = for_node(check_.url),
                                 .follow_redirects = check_.status / 100 != 3,
                                 .time_limit = seconds_left(),
                                 .body_limit = kLongestHttpReply});
    if (check_.status != 0 ? reply.status == check_.status : reply.successful()) return std::move(reply.body);
    throw Error("not-ready", "the status is {}", reply.status);
  }

  /// Sets errno if the result is no descriptor.
  Descriptor connect_to(const addrinfo& address) const {
    Descriptor socket(::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    int error = socket && connect(socket.get(), address.ai_addr, address.ai_addrlen) == 0 ? 0 : errno;
    if (error == EINPROGRESS) {
      socklen_t size = sizeof error;
      error = ETIMEDOUT;
      if (await_descriptor(socket.get(), POLLOUT, deadline_))
        getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    }
    if (error != 0) socket = Descriptor();
    errno = error;
    return socket;
  }

  Descriptor open_socket() const {
    const std::string host = replace_all(replace_all(for_node(check_.host), "[", ""), "]", "");
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(host.c_str(), check_.port.c_str(), &wanted, &found); error != 0) {
      throw Error("not-ready", "cannot find {}: {}", host, gai_strerror(error));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, freeaddrinfo);
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
      if (Descriptor socket = connect_to(*address)) return socket;
    }
    throw Error("not-ready", "{}", strerror(errno));
  }

  /// Reads only until the reply is as expected or has stopped, since many services keep the connection open.
  std::string exchange_over_tcp() const {
    const Descriptor socket = open_socket();
    write_all(socket.get(), check_.send, "the connection");
    std::string reply;
    double until = deadline_;
    while (!is_expected(reply) && reply.size() < kLongestTcpReply && await_descriptor(socket.get(), POLLIN, until)) {
      char piece[16384];
      const ssize_t count = read(socket.get(), piece, sizeof piece);
      if (count <= 0) break;
      reply.append(piece, static_cast<size_t>(count));
      until = std::min(deadline_, monotonic_seconds() + kLongestPauseInReply);
    }
    return reply;
  }

  const NodeWork& work_;
  const Check& check_;
  double deadline_;
};

/// Nothing if it passed in time, or else the reason.
std::optional<std::string> await_check(const NodeWork& work, const Check& check) {
  const double deadline = monotonic_seconds() + check.timeout;
  const std::string subject = check.describe(work.node);
  work.enter(NodeState::Checking, subject);
  // A daemon that is starting may take a connection and never answer it.
  const double longest_try = check.sort == Check::Sort::Command ? check.timeout : check.timeout / 2;
  std::string reason;
  do {
    try {
      Probe(work, check, std::min(deadline, monotonic_seconds() + longest_try)).run();
      return std::nullopt;
    } catch (const Error& error) {
      // The last try is cut short, and says less than the one before.
      const bool informative = reason.empty() || monotonic_seconds() < deadline;
      if (informative && std::exchange(reason, error.message()) != error.message()) {
        work.enter(NodeState::Checking, fmt::format("{}: {}", subject, reason));
      }
    }
    engine::pause_for(std::clamp(deadline - monotonic_seconds(), 0.0, check.interval));
  } while (monotonic_seconds() < deadline);
  return fmt::format("{} did not pass within {}: {}", subject, format_seconds(check.timeout), reason);
}

}  // namespace

Outcome await_readiness(const NodeWork& work, bool once) {
  for (const Check& check : work.stage.checks) {
    if (check.once != once) continue;
    if (std::optional<std::string> reason = await_check(work, check)) return {NodeState::NotReady, std::move(*reason)};
  }
  return {NodeState::Done};
}

}  // namespace bunraku::rollout
