#pragma once

#include <memory>
#include <optional>

#include "server/configuration.h"
#include "server/message.h"

namespace bunraku {
class Classifier;
class Store;
class StoredFacts;
namespace pki {
class Authority;
class OidNames;
}  // namespace pki
}  // namespace bunraku

namespace bunraku::server {

class LoadedCode;

/// What a worker process keeps from one request to the next. Each part is made on first use, so a worker that
/// compiles never reads the CA's key.
class Worker {
 public:
  explicit Worker(const Configuration& configuration);
  ~Worker();

  /// Answers the requests that come on `socket`, one at a time, until it is closed.
  void serve(int socket);

  const Configuration& configuration() const { return configuration_; }
  const Settings& settings() const { return configuration_.settings; }
  LoadedCode& code();
  Store& store();
  /// Up to date with the inventory's files and the store's facts.
  Classifier& classifier();
  /// Throws a refusal if this server holds no CA.
  pki::Authority& authority();

  /// `$trusted` for the request's client.
  Value trusted_data(const Request& request);
  /// `servername`, `serverip` and `serverip6`, where the machine has them.
  const Hash& server_facts();

 private:
  Reply answer(const Request& request);

  const Configuration& configuration_;
  std::unique_ptr<LoadedCode> code_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<StoredFacts> saved_facts_;
  std::unique_ptr<Classifier> classifier_;
  std::unique_ptr<pki::Authority> authority_;
  std::unique_ptr<pki::OidNames> oids_;
  std::optional<Hash> server_facts_;
};

}  // namespace bunraku::server
