#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "http/url.h"
#include "support/error.h"
#include "support/file_stamp.h"

// Requests and replies, as the front process and the workers both see them.
namespace bunraku::server {

/// Marks a request that a key relay makes for module code. Its certificate, a server's, then counts only for queries.
constexpr const char* kModuleHeader = "X-Bunraku-Module-Code";

struct Request {
  std::string method;
  /// Decoded. It is UTF-8, and has no control character and no `.` or `..` between slashes.
  std::string path;
  std::string query;  ///< Still encoded.
  std::string body;
  std::string accept;
  std::string content_type;
  std::string content_encoding;  ///< For the front process alone.
  std::string if_modified_since;
  std::string if_none_match;
  bool accepts_gzip = false;
  bool from_module_code = false;  ///< For the front process alone.
  /// Whether it came with a valid token of the console. No worker sees the token itself.
  bool has_token = false;

  /// The name in the client's verified certificate, and that certificate as PEM. Both are empty if it showed none.
  std::string client;
  std::string certificate;
  /// Whether that certificate has `pp_cli_auth`.
  bool administers = false;

  std::string route;
  std::string key;  ///< What follows the route's own part of the path.
  /// One that existed when the request came, for the routes that need one.
  std::string environment;
  /// Whether a worker has done its part already, and passed the request on.
  bool forwarded = false;
  /// The version of the code that the client's run began with, as `CodeVersion::text`; empty for the latest.
  std::string version;
  /// Whether that is known not to be the latest.
  bool superseded = false;
  /// Whether its lane has more workers than can each keep a connection to a database.
  bool crowded = false;
  double arrived = 0;  ///< By `monotonic_seconds`.
};

struct Reply {
  enum class Kind : uint8_t {
    Answer,
    /// The worker's code is out of date. Another must take the request.
    Stale,
    /// The worker's code is not of the request's `version`. Another must load that.
    Superseded,
    /// The request goes on to `route` in `environment`. If `status` is not 0, this reply is what the client gets then.
    Forward,
    /// A part of a large answer, with its status and headers. The Answer that follows has the rest of the body, or else
    /// another status, which breaks the connection.
    Piece,
  };

  int status = 200;
  std::string content_type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  /// In place of `body`: a large file for the front process to send, provided that it still has this stamp.
  std::string file;
  FileStamp file_stamp;

  Kind kind = Kind::Answer;
  std::string route;
  std::string environment;
  std::string version;  ///< Of the code that the answer came from, if any.
};

/// For the socket between the front process and a worker. Unpacking throws Error if the bytes are cut short.
std::string pack_request(const Request& request);
std::string pack_reply(const Reply& reply);
Request unpack_request(std::string_view bytes);
Reply unpack_reply(std::string_view bytes);

/// The fields of a request's query, and then those of its form.
class Fields {
 public:
  explicit Fields(const Request& request);
  explicit Fields(QueryFields fields) : fields_(std::move(fields)) {}

  /// The first value; `fallback` if there is none or it is empty.
  std::string get(std::string_view name, std::string_view fallback = "") const;
  std::vector<std::string> all(std::string_view name) const;
  void add(std::string name, std::string value) { fields_.emplace_back(std::move(name), std::move(value)); }

 private:
  QueryFields fields_;
};

Reply text_reply(int status, std::string text);
Reply json_reply(std::string json);
/// In the form that clients of `path` expect: Puppet's JSON under /puppet, and otherwise text. A 503 has `Retry-After`.
Reply error_reply(std::string_view path, int status, std::string_view message);

/// An Error that ends a request with `status`: 400, 403, 404, 405, 406 or 415.
Error http_error(int status, std::string_view message);
/// The status of an `http_error`, or of an Error from the CA or the store; for the rest 500.
int status_of(const Error& error);

/// The first type in the request's `Accept` that is among `offered`. Throws an `http_error` if there is none.
std::string_view negotiate(const Request& request, const std::vector<std::string_view>& offered);
/// Whether the header `Accept` or `Content-Type` names `type`.
bool lists_type(std::string_view header, std::string_view type);

constexpr std::string_view kJsonType = "application/json";
constexpr std::string_view kPsonType = "text/pson";
constexpr std::string_view kBytesType = "application/octet-stream";

}  // namespace bunraku::server
