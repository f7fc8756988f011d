#include "server/local_console.h"

#include <event2/event.h>

#include <csignal>
#include <cstdlib>
#include <list>

#include "console/console.h"
#include "server/confinement/protected_paths.h"
#include "server/console_tokens.h"
#include "server/front/dispatcher.h"
#include "server/front/http_server.h"
#include "server/front/web_access.h"
#include "store/store.h"
#include "support/scratch.h"

namespace bunraku::server {
namespace {

/// What `Front` is to a server, with the console as its only route.
class ConsoleFront {
 public:
  ConsoleFront(const Configuration& configuration, ForkServer& forks, const Descriptor& listener,
               std::string_view token)
      : digest_(token_digest(token)),
        dispatcher_(loop_, configuration, forks),
        http_(loop_, configuration, listener, nullptr, std::bind_front(&ConsoleFront::receive, this)) {
    for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
      ends_.emplace_back(loop_, number, EV_SIGNAL, [this] { event_base_loopbreak(loop_); });
    }
    ends_.emplace_back(loop_, forks.socket(), EV_READ, [this] {
      fork_server_died_ = true;
      event_base_loopbreak(loop_);
    });
  }

  void run() {
    http_.start();
    if (event_base_dispatch(loop_) != 0) throw system_failure("wait for", "requests");
    if (fork_server_died_) throw Error("console-failed", "the process that starts the console's workers has died");
  }

 private:
  void receive(const std::shared_ptr<Connection>& connection, Request request) {
    std::optional<Reply> reply;
    try {
      request.path = decoded_path(request.path);
      reply = admit_console_request(*connection, request, &is_loopback_name, [&](std::string_view token) {
        return is_same_digest(token_digest(token), digest_);
      });
    } catch (const Error& error) {
      reply = error_reply("", status_of(error), error.message());
    }
    if (reply) return connection->answer(*reply);
    dispatcher_.submit({.request = std::move(request),
                        .finish = [connection](Job& /*job*/, const Reply& result) { connection->answer(result); },
                        .abandoned = [connection] { return connection->client_has_gone(); }});
  }

  event_base* loop_ = event_loop();
  std::string digest_;
  Dispatcher dispatcher_;
  HttpServer http_;
  std::list<Watch> ends_;
  bool fork_server_died_ = false;
};

}  // namespace

void run_local_console(const Settings& settings, int port, FunctionRef<void(std::string_view)> announce) {
  const Configuration configuration(settings, port);
  const Descriptor listener = listen_at(configuration.address, configuration.port);
  // A worker that is killed cannot remove its temporary files.
  const Scratch scratch(Scratch::Temporary{.prefix = "bunraku-console"});
  setenv("TMPDIR", scratch.path().c_str(), 1);
  ForkServer forks(configuration, listener);
  // Made after the fork, so that it is in no worker's memory.
  const std::string token = new_token();
  // Never destroyed, as the server's `Front` is not.
  static auto* const front = new ConsoleFront(configuration, forks, listener, token);
  announce(fmt::format("http://{}{}#token={}", address_of_socket(listener), console::kRoot, token));
  front->run();
  forks.stop();
  // The last to close an SQLite store removes the files of its log, and the workers were killed with it open.
  if (!store_file(configuration).empty())
    empty_on_error<std::string>([&] { return open_store(settings, StoreAccess::Read)->open(); });
}

}  // namespace bunraku::server
