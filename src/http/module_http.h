#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "http/http_client.h"
#include "support/non_copyable.h"

// The requests that module code makes. They name no file, so a process with more rights can make them on its behalf.
namespace bunraku {

/// Whom to trust and whom to be. The strings are PEM.
struct ModuleTls {
  /// Trusts the site's CA, and heeds its revocation lists unless `system_authorities` is set too.
  bool site_authorities = false;
  /// Trusts the system's authorities and `ssl_trust_store`.
  bool system_authorities = false;
  std::string authorities;
  std::string revocations;
  bool revocations_for_leaf_only = false;
  /// Shows this machine's certificate, in place of the next two.
  bool own_certificate = false;
  std::string certificate;
  std::string key;
  bool verify = true;

  auto members() {
    return std::tie(site_authorities, system_authorities, authorities, revocations, revocations_for_leaf_only,
                    own_certificate, certificate, key, verify);
  }
  bool operator==(const ModuleTls&) const = default;
};

struct ModuleRequest {
  std::string method;
  std::string url;
  /// Those that frame a message, such as Content-Length, are dropped.
  std::vector<std::pair<std::string, std::string>> headers;
  bool has_body = false;
  std::string body;
  bool compressed = false;
  ModuleTls tls;

  auto members() { return std::tuple_cat(std::tie(method, url, headers, has_body, body, compressed), tls.members()); }
};

/// Exchanges that go step by step, so that Ruby's threads and timeouts run meanwhile. Each is known by a number.
class ModuleHttp : NonCopyable {
 public:
  virtual ~ModuleHttp() = default;
  /// Throws Error for a request that is malformed or not allowed, and past 64 exchanges at once.
  virtual int64_t begin(ModuleRequest request) = 0;
  virtual HttpProgress advance(int64_t transfer) = 0;
  /// Needed for every exchange, whether it is done or not.
  virtual void end(int64_t transfer) = 0;
};

/// Makes them in this process, and keeps a few connections for later requests.
class ModuleTransfers final : public ModuleHttp {
 public:
  /// `settings` must outlive it.
  explicit ModuleTransfers(const Settings& settings);
  ~ModuleTransfers() override;

  int64_t begin(ModuleRequest request) override;
  HttpProgress advance(int64_t transfer) override;
  void end(int64_t transfer) override;

 private:
  class Client;

  std::unique_ptr<Client> take_client(const ModuleTls& tls);

  const Settings& settings_;
  std::vector<std::unique_ptr<Client>> idle_;
  std::map<int64_t, std::unique_ptr<Client>> busy_;
  int64_t count_ = 0;
};

}  // namespace bunraku
