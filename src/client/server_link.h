#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "http/http_client.h"
#include "http/url.h"
#include "support/error.h"

namespace bunraku::remote {

/// Each may be on a server of its own.
enum class Service : uint8_t { Catalogs, Authority, Reports };

constexpr int kBadRequest = 400;
constexpr int kNotFound = 404;

/// A request to a Puppet server.
struct ApiCall {
  std::string method = "GET";
  /// From the root, without escapes.
  std::string path;
  QueryFields query;
  std::string_view accept = "application/json, text/pson";
  std::string_view content_type;
  std::optional<std::string_view> body;
  Service service = Service::Catalogs;
  /// "host:port", in place of the service's server.
  std::string address;
};

/// The client of the site's servers: it chooses among them, keeps connections, follows redirects to other https
/// addresses, and waits when a server says that it is busy. It must not be used on both sides of a fork.
class ServerLink {
 public:
  /// `settings` must outlive it.
  ServerLink(const Settings& settings, TlsFiles tls) : settings_(settings), client_(settings, std::move(tls)) {}

  const Settings& settings() const { return settings_; }
  /// "host:port": the first of the SRV records or of `server_list` that is up, or else what the service's settings
  /// say. If none of `server_list` is up it throws Error, once, and gives the first of them from then on.
  const std::string& address(Service service);

  /// Any status is a reply; see HttpClient for the errors.
  HttpReply send(const ApiCall& call);
  /// The body of a successful reply. Throws `server_error` for any other.
  std::string fetch(const ApiCall& call);
  /// Sends `json` to /puppet/v3/ROUTE/NODE, as `fetch` does.
  void put(std::string_view route, std::string_view node, const std::string& environment, std::string_view json);
  void download(const ApiCall& call, FunctionRef<void(std::string_view)> sink);

 private:
  HttpRequest request_for(const ApiCall& call, const std::string& server) const;
  HttpReply exchange(const ApiCall& call, FunctionRef<HttpReply(const HttpRequest&)> transport);
  std::optional<std::string> first_that_is_up(const std::vector<std::string>& servers, std::string_view origin);
  std::string choose(Service service);

  const Settings& settings_;
  HttpClient client_;
  std::array<std::string, 3> chosen_;
};

/// "Error 500 on SERVER: " and what the server said.
Error server_error(const HttpReply& reply);

/// "host:port" for a host that may have a port of its own, or be an IPv6 address.
std::string server_address(std::string_view host, int64_t usual_port);

}  // namespace bunraku::remote
