#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "support/function_ref.h"
#include "support/string_map.h"

namespace bunraku {

class Settings;

/// Paths of PEM files. The server's certificate and name are verified unless `verify` is false.
struct TlsFiles {
  /// The only authorities to trust. If it is empty: `ssl_trust_store`, or else the system's.
  std::string authorities;
  /// Also trusts the system's directory of authorities.
  bool system_directory = false;
  /// Every certificate of the server's chain is checked against these lists, if there are any.
  std::string revocations;
  /// Checks only the server's own.
  bool revocations_for_leaf_only = false;
  std::string certificate;
  std::string key;
  std::string key_password;
  /// False only for fetching a CA's certificate for the first time.
  bool verify = true;

  /// Trusts the site's CA alone, and heeds this machine's copy of its revocation lists.
  static TlsFiles of_site(const Settings& settings);
  TlsFiles with_own_certificate(const Settings& settings) const;
};

struct HttpRequest {
  std::string method = "GET";
  /// http or https. The path is sent as it is written.
  std::string url;
  std::vector<std::pair<std::string, std::string>> headers;
  std::optional<std::string_view> body;
  /// A proxy's URL, in place of what the settings and the environment say.
  std::string proxy;
  /// A 301, 302 or 307 repeats the method and body. An Authorization header goes to the first host alone.
  bool follow_redirects = true;
  /// Whether the reply may travel compressed. Not for files, whose own compression a server may present that way.
  bool compressed = false;
  /// Seconds for the whole exchange; 0 leaves it to `http_connect_timeout` and `http_read_timeout`.
  double time_limit = 0;
  /// The most that a body held in memory may take.
  size_t body_limit = size_t{1} << 30;
};

struct HttpReply {
  int status = 0;
  StringMap<std::string> headers;  ///< By their names in lower case.
  std::string body;

  bool successful() const { return status / 100 == 2; }
  /// Empty if it is absent.
  std::string header(std::string_view lower_case_name) const;
  /// The seconds that Retry-After asks for, if it is there.
  std::optional<int64_t> retry_after() const;
};

/// What one step of an exchange has brought.
struct HttpProgress {
  /// The status line and the headers as they came; empty until they all have.
  std::string head;
  /// The part of the body that is new.
  std::string body;
  bool done = false;
  /// Whether the request has left this machine.
  bool sent = false;
  /// The name and message of the Error that ended the exchange, if one did.
  std::string error_name;
  std::string error_message;

  auto members() { return std::tie(head, body, done, sent, error_name, error_message); }
};

/// HTTP through libcurl, which is loaded on first use. The `http_` settings apply. Connections are kept between
/// requests, so one client must not be used on both sides of a fork.
///
/// Any status is a reply. No reply is an Error, with no password in its message: "http-tls" if either side refused
/// the other's certificate, "http-timeout", or otherwise "http-failed".
class HttpClient {
 public:
  /// `settings` must outlive it.
  explicit HttpClient(const Settings& settings, TlsFiles tls = {});
  HttpClient(HttpClient&&) noexcept;
  ~HttpClient();

  HttpReply send(const HttpRequest& request);
  /// Passes the body of a successful reply to `sink` as it arrives. That of any other is in the result.
  HttpReply download(const HttpRequest& request, FunctionRef<void(std::string_view)> sink);
  /// Hangs up when the body begins.
  HttpReply peek(const HttpRequest& request);

  /// For a caller that must not block: starts an exchange in HTTP/1.1, and gives up any earlier one. It follows no
  /// redirect. The request is copied.
  void begin(const HttpRequest& request);
  /// Goes on with that exchange, waiting for no more than a few milliseconds.
  HttpProgress advance();

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace bunraku
