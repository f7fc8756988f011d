#pragma once

#include <cstdint>
#include <string>

#include "server/configuration.h"
#include "server/routes.h"
#include "support/files.h"

namespace bunraku::server {

/// The process that makes and ends the workers. It is a copy of this one as it was at construction, so a worker, which
/// runs modules' Ruby, has neither keys nor other nodes' requests in its memory. If root makes it, it stays root's, so
/// as to confine each worker. No call waits for it but `stop`.
class ForkServer {
 public:
  /// It does not keep `listener` open.
  ForkServer(const Configuration& configuration, const Descriptor& listener);

  /// The socket to a new worker, which is known by `id` from now on. Throws Error if the order cannot be sent.
  Descriptor start_worker(uint64_t id, Lane lane);
  /// With the programs that it runs. Closing its socket is enough to end an idle one.
  void kill_worker(uint64_t id);
  /// It becomes readable if the fork server dies, and its workers die with it.
  int socket() const { return socket_.get(); }
  /// Ends it and every worker.
  void stop();

 private:
  Descriptor socket_;
  pid_t process_ = 0;
};

}  // namespace bunraku::server
