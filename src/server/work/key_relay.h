#pragma once

#include <string_view>

#include "http/http_client.h"
#include "http/module_http.h"
#include "server/configuration.h"
#include "server/routes.h"
#include "support/frame_channel.h"

// A site's PuppetDB and its `reporturl` know the server by its key, which a confined worker cannot read. Such a worker
// has a relay: a process that has the key, runs no module code, and posts to those addresses. It also makes
// module code's own requests, but never as the server's administrator: see `guarded_module_request`.
namespace bunraku::server {

bool needs_key_relay(const Settings& settings, Lane lane);

/// The relay's side. It returns when the worker has closed `socket`.
void serve_key_relay(const Configuration& configuration, Descriptor socket);

/// The worker's side. Each call throws the Error that the relay met.
class KeyRelay final : public ModuleHttp {
 public:
  explicit KeyRelay(Descriptor socket) : channel_(std::move(socket)) {}

  HttpReply post_to_puppetdb(const std::string& server, std::string_view path, std::string_view body) const;
  void post_report(std::string_view yaml) const;

  int64_t begin(ModuleRequest request) override;
  HttpProgress advance(int64_t transfer) override;
  void end(int64_t transfer) override;

 private:
  std::string exchange(std::string_view request) const;

  mutable FrameChannel channel_;
};

}  // namespace bunraku::server
