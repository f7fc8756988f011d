#include "http/module_http.h"

#include <algorithm>
#include <array>

#include "environment/settings.h"
#include "http/system_trust.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku {
namespace {

std::string pem_file_or_nothing(const std::string& path) { return is_file(path) ? read_file(path) + "\n" : ""; }

std::string trusted_authorities(const Settings& settings, const ModuleTls& tls) {
  std::string pem = tls.authorities + "\n";
  if (tls.site_authorities) pem += pem_file_or_nothing(settings.string("localcacert"));
  if (!tls.system_authorities) return pem;
  return pem + pem_file_or_nothing(settings.string("ssl_trust_store")) + pem_file_or_nothing(system_authorities_file());
}

/// With control of these, a caller could hide a second request in a body, or have a proxy drop a header.
bool frames_message(std::string_view header) {
  constexpr std::array<std::string_view, 5> kFraming{"content-length", "transfer-encoding", "connection", "upgrade",
                                                     "expect"};
  return contains(kFraming, ascii_lower(header));
}

HttpRequest checked_request(const ModuleRequest& given) {
  constexpr std::array<std::string_view, 7> kMethods{"GET", "HEAD", "POST", "PUT", "DELETE", "PATCH", "OPTIONS"};
  if (!contains(kMethods, given.method)) throw Error("http-method", "'{}' is not an HTTP method", given.method);
  if (std::ranges::any_of(given.url, [](char c) { return static_cast<unsigned char>(c) <= ' '; })) {
    throw Error("http-url", "a URL cannot hold a space or a control character");
  }
  HttpRequest request{.method = given.method, .url = given.url, .compressed = given.compressed};
  if (given.has_body) request.body = given.body;
  for (const auto& [name, value] : given.headers) {
    if (!consists_of(name, [](char c) { return is_word(c) || contains("!#$%&'*+-.^`|~", c); })) {
      throw Error("http-header", "'{}' cannot be the name of an HTTP header", name);
    }
    if (!frames_message(name)) request.headers.emplace_back(name, value);
  }
  return request;
}

}  // namespace

/// An HttpClient, and the files in memory from which libcurl reads its PEM.
class ModuleTransfers::Client {
 public:
  Client(const Settings& settings, const ModuleTls& tls) : tls_(tls), http_(settings, files_for(settings)) {}

  /// A client has read the revocation lists and certificates for good, so a long-lived process must not keep it.
  bool serves(const ModuleTls& tls) const {
    constexpr double kLifetimeSeconds = 60;
    return tls == tls_ && monotonic_seconds() < created_ + kLifetimeSeconds;
  }
  HttpClient& http() { return http_; }

 private:
  std::string path_for(const std::string& pem) {
    return pem.empty() ? "" : fmt::format("/proc/self/fd/{}", files_.emplace_back(memory_file(pem)).get());
  }

  TlsFiles files_for(const Settings& settings) {
    TlsFiles files{.revocations = path_for(tls_.revocations),
                   .revocations_for_leaf_only = tls_.revocations_for_leaf_only};
    if (tls_.site_authorities && !tls_.system_authorities) files = TlsFiles::of_site(settings);
    files.authorities = path_for(trusted_authorities(settings, tls_));
    files.system_directory = tls_.system_authorities;
    files.verify = tls_.verify;
    if (tls_.own_certificate) return files.with_own_certificate(settings);
    files.certificate = path_for(tls_.certificate);
    files.key = path_for(tls_.key);
    return files;
  }

  ModuleTls tls_;
  double created_ = monotonic_seconds();
  std::vector<Descriptor> files_;
  HttpClient http_;
};

ModuleTransfers::ModuleTransfers(const Settings& settings) : settings_(settings) {}
ModuleTransfers::~ModuleTransfers() = default;

std::unique_ptr<ModuleTransfers::Client> ModuleTransfers::take_client(const ModuleTls& tls) {
  const auto found = std::ranges::find_if(idle_, [&](const auto& client) { return client->serves(tls); });
  if (found == idle_.end()) return std::make_unique<Client>(settings_, tls);
  std::unique_ptr<Client> client = std::move(*found);
  idle_.erase(found);
  return client;
}

int64_t ModuleTransfers::begin(ModuleRequest request) {
  constexpr size_t kMostAtOnce = 64;
  if (busy_.size() >= kMostAtOnce) throw Error(errors::kHttpFailed, "more than {} HTTP requests at once", kMostAtOnce);
  const HttpRequest checked = checked_request(request);
  std::unique_ptr<Client> client = take_client(request.tls);
  client->http().begin(checked);
  busy_[++count_] = std::move(client);
  return count_;
}

HttpProgress ModuleTransfers::advance(int64_t transfer) {
  constexpr size_t kMostIdle = 4;
  const auto found = busy_.find(transfer);
  if (found == busy_.end()) throw Error(errors::kHttpFailed, "the HTTP request has ended");
  HttpProgress progress = found->second->http().advance();
  if (!progress.done) return progress;
  if (idle_.size() == kMostIdle) idle_.erase(idle_.begin());
  idle_.push_back(std::move(busy_.extract(found).mapped()));
  return progress;
}

void ModuleTransfers::end(int64_t transfer) { busy_.erase(transfer); }

}  // namespace bunraku
