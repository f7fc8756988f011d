#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "server/console_tokens.h"
#include "server/front/access_log.h"
#include "server/front/agent_runs.h"
#include "server/front/dispatcher.h"
#include "server/front/http_server.h"
#include "server/front/periodic_tasks.h"

namespace bunraku::server {

/// The requests of one route since the server started.
struct RequestCounts {
  static constexpr std::array kBounds{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0};

  std::map<int, uint64_t> by_status;
  std::array<uint64_t, kBounds.size()> within{};
  uint64_t count = 0;
  double seconds = 0;

  void add(int status, double duration);
};

/// Throws Error if puppetdb.conf names this very server, which would pass each request on to itself without end.
void refuse_own_puppetdb(const Configuration& configuration, const Tls& tls);

/// The front process: takes requests, decides who may ask what, and hands the work on. It lasts as long as the process.
class Front {
 public:
  /// The first three must outlive it. `check_restart` throws Error if the next server could not start. Throws Error if
  /// it cannot serve.
  Front(const Configuration& configuration, ForkServer& forks, Descriptor& listener,
        std::function<void()> check_restart);

  /// Serves until it is told to stop and has drained. True if the server is to start again, in which case `listener` is
  /// still open. It calls `on_ready` when it begins to take requests.
  bool run(std::function<void()> on_ready);

  // For the routes that this process answers.
  const Configuration& configuration() const { return configuration_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  bool is_stopping() const { return drain_deadline_ && !restart_; }
  HttpServer& http() { return http_; }
  size_t connection_count() const;
  const std::map<std::string, RequestCounts>& requests() const { return requests_; }
  time_t start_time() const { return start_time_; }

 private:
  using ClientConnection = std::shared_ptr<Connection>;

  void receive(const ClientConnection& connection, Request request);
  std::optional<Reply> admit(Connection& connection, Request& request);
  std::string environment_of(const Request& request, const Route& route, const Fields& query) const;
  std::optional<Reply> admit_plain(const Connection& connection, Request& request) const;
  std::optional<Reply> admit_to_console(const Connection& connection, Request& request);
  Job job_for(const ClientConnection& connection, Request request);
  bool authorized(const Connection& connection, const Request& request, const Fields& query) const;
  void finish(const ClientConnection& connection, Job& job, const Reply& reply);
  void send(Connection& connection, const Request& request, const Reply& reply, Descriptor file = Descriptor());

  void tick();
  void start_accepting();
  void finish_draining();
  bool can_restart() const;
  void stop(bool restart);

  const Configuration& configuration_;
  Descriptor& listener_;
  std::function<void()> check_restart_;
  std::function<void()> on_ready_;
  event_base* loop_;
  time_t start_time_ = std::time(nullptr);
  std::map<std::string, RequestCounts> requests_;  ///< By route.
  AccessLog access_log_;
  AgentRuns runs_;
  Dispatcher dispatcher_;
  Tls tls_;
  ConsoleTokens tokens_;
  HttpServer http_;
  Descriptor plain_listener_;
  std::optional<HttpServer> plain_http_;
  PeriodicTasks periodic_tasks_;
  Watch ticker_;
  std::list<Watch> signals_;
  Watch fork_server_end_;
  bool started_ = false;
  bool restart_ = false;
  bool fork_server_died_ = false;
  std::optional<double> drain_deadline_;
  double drain_began_ = 0;
};

}  // namespace bunraku::server
