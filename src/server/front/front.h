#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string_view>

#include "server/front/access_log.h"
#include "server/front/agent_runs.h"
#include "server/front/dispatcher.h"
#include "server/front/http_server.h"
#include "server/front/metrics.h"
#include "server/front/periodic_tasks.h"

namespace bunraku::server {

/// The front process: takes requests, decides who may ask what, and hands the work on. It lasts as long as the process.
class Front {
 public:
  /// The first three must outlive it. `check_restart` throws Error if the next server could not start. Throws Error if
  /// it cannot serve.
  Front(const Configuration& configuration, ForkServer& forks, Descriptor& listener,
        std::function<void()> check_restart);

  /// Serves until it is told to stop and has drained. True if the server is to start again, in which case `listener` is
  /// still open.
  bool run();

  // For the routes that this process answers.
  const Configuration& configuration() const { return configuration_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  bool is_stopping() const { return drain_deadline_ && !restart_; }
  std::string metrics();

 private:
  using ClientConnection = std::shared_ptr<Connection>;

  void receive(const ClientConnection& connection, Request request);
  std::optional<Reply> admit(Connection& connection, Request& request);
  bool authorized(const Connection& connection, const Request& request, const Fields& query) const;
  void finish(const ClientConnection& connection, Job& job, const Reply& reply);
  void send(Connection& connection, const Request& request, const Reply& reply, Descriptor file = Descriptor());

  void tick();
  void finish_draining();
  bool can_restart() const;
  void reload();
  void stop(bool restart);

  const Configuration& configuration_;
  Descriptor& listener_;
  std::function<void()> check_restart_;
  event_base* loop_;
  Metrics metrics_;
  AccessLog access_log_;
  AgentRuns runs_;
  Dispatcher dispatcher_;
  HttpServer http_;
  PeriodicTasks periodic_tasks_;
  Watch ticker_;
  std::list<Watch> signals_;
  Watch fork_server_end_;
  bool started_ = false;
  bool restart_ = false;
  bool fork_server_died_ = false;
  std::optional<double> drain_deadline_;
};

}  // namespace bunraku::server
