#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "server/configuration.h"
#include "server/routes.h"
#include "support/child.h"

namespace bunraku::server {

/// The process that forks and kills the workers. It is a copy of this one as it was at construction, so a worker, which
/// runs modules' Ruby, has neither keys nor other nodes' requests in its memory. If root makes it, it stays root's, so
/// as to confine each worker. No call waits for it but `stop`.
class ForkServer {
 public:
  /// The fork server closes its copy of `listener`.
  ForkServer(const Configuration& configuration, const Descriptor& listener);

  /// The socket to a new worker, which is known by `id` from now on, and is to run the code of `environment` alone, or
  /// none. Throws Error if the order cannot be sent.
  Descriptor start_worker(uint64_t id, Lane lane, std::string_view environment);
  /// Also kills the programs that the worker runs. An idle worker ends by itself when its socket is closed.
  void kill_worker(uint64_t id);
  /// Becomes readable if the fork server dies. Its workers die with it.
  int socket() const { return socket_.get(); }
  /// Ends the fork server and every worker.
  void stop();

 private:
  Descriptor socket_;
  std::optional<Child> process_;
};

}  // namespace bunraku::server
