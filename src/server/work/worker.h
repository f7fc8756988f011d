#pragma once

#include <memory>

#include "server/configuration.h"
#include "server/message.h"
#include "server/routes.h"
#include "support/frame_channel.h"

namespace bunraku {
class Classifier;
class SiteClassifier;
class Store;
namespace pki {
class Authority;
class OidNames;
}  // namespace pki
}  // namespace bunraku

namespace bunraku::server {

class Confinement;
class KeyRelay;
class LoadedCode;

/// What a worker process keeps from one request to the next. Each part is made on first use.
class Worker {
 public:
  /// Leaves this process with only the rights that `lane` needs. `relay` is the socket to its key relay, if it has one.
  Worker(const Configuration& configuration, Lane lane, Descriptor relay);
  ~Worker();

  /// Answers the requests that come on `socket`, one at a time, until it is closed.
  void serve(Descriptor socket);
  /// Tells the front process that the request is being worked on, which starts its time limit anew.
  void report_progress() const;
  /// Sends a part of the answer, and blocks while the client is behind. Throws Error if nobody is listening any more.
  void send_piece(Reply piece);

  const Configuration& configuration() const { return configuration_; }
  const Settings& settings() const { return configuration_.settings; }
  LoadedCode& code();
  Store& store();
  /// Null unless `needs_key_relay`.
  const KeyRelay* relay() const { return relay_.get(); }
  /// Up to date with the inventory's files and the store's facts.
  Classifier& classifier();
  /// Throws an `http_error` if this server holds no CA.
  pki::Authority& authority();

  /// `$trusted` for the request's client.
  Value trusted_data(const Request& request);

 private:
  Reply answer(const Request& request);

  const Configuration& configuration_;
  Lane lane_;
  FrameChannel channel_;
  bool sent_piece_ = false;  ///< Of the present answer.
  std::unique_ptr<Confinement> confinement_;
  std::unique_ptr<KeyRelay> relay_;
  std::unique_ptr<LoadedCode> code_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<SiteClassifier> classifier_;
  std::unique_ptr<pki::Authority> authority_;
  std::unique_ptr<pki::OidNames> oids_;
};

}  // namespace bunraku::server
