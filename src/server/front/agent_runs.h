#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "environment/code_version.h"
#include "server/message.h"
#include "support/string_map.h"

namespace bunraku::server {

/// Whether it is for a listing of all plugins or all external facts.
bool lists_plugin_mount(const Request& request);

/// Keeps each agent's run on the version of the code that it began with.
///
/// Puppet's agent does not say which run a request belongs to, so a run is told by its certificate and its steps:
/// listing the plugins begins one, the next catalog goes with those plugins, files go with the last catalog, and a
/// report ends it. Our agent also sends its `transaction_uuid`. The worker that answers a run's first request says
/// which version it read, and this holds a lease on that for as long as the run lasts.
class AgentRuns {
 public:
  /// Takes over the runs that `save` left in the file `saved`. After `time_limit` seconds a run loses its lease.
  AgentRuns(std::string saved, double time_limit);

  /// Whether the client has a run under way in that environment, which may have been removed since.
  bool is_running(const std::string& client, const std::string& environment) const;
  /// Fills in the request's `version`. Gives the reply itself if the run cannot go on.
  std::optional<Reply> admit(Request& request, const Fields& query);
  /// Takes note of a worker's answer. False if a deploy has come between, and the request must be served again.
  bool conclude(const Request& request, const Reply& reply);
  /// Ends the leases of the runs that are past the time limit.
  void expire();
  /// For the next server, so that a restart mixes nothing.
  void save() const;

 private:
  using Leases = std::shared_ptr<const std::vector<VersionLease>>;

  struct Run {
    std::string environment;
    std::string transaction;
    double began = 0;
    std::string version;  ///< Empty until a worker has said.
    Leases leases;        ///< Null after the time limit.
    std::vector<std::string> listed_mounts;
  };

  struct FailedListing {
    std::string key;
    Reply reply;
  };

  struct Client {
    /// These are two, so that a `puppet plugin download` does not move a run that is applying its catalog.
    std::optional<Run> syncing;
    std::optional<Run> applying;
    std::optional<FailedListing> failed_listing;
  };

  static Run* join_run(Client& client, const Request& request, const Fields& query);
  static Run* find_run(Client& client, const Request& request);
  Leases lease(const std::string& version);
  void restore();

  std::string saved_;
  double time_limit_;
  double next_expiry_ = 0;
  StringMap<Client> clients_;
  std::map<std::string, std::weak_ptr<const std::vector<VersionLease>>> leases_;
};

}  // namespace bunraku::server
