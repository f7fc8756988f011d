#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "http/http_client.h"
#include "store/puppetdb/config.h"
#include "support/non_copyable.h"
#include "value/value.h"

namespace bunraku {

struct QueryRequest;

/// Talks to the servers of a puppetdb.conf with this machine's certificate, and passes over those that do not answer.
///
/// Failures throw Error: "store-unavailable" if too few answered, "query-refused" for a query that PuppetDB finds
/// invalid, and "puppetdb-refused" for any other failed request. It may be used on either side of a `fork`.
class PuppetdbClient : NonCopyable {
 public:
  /// `settings` must outlive it.
  PuppetdbClient(const Settings& settings, PuppetdbConfig config);
  ~PuppetdbClient();

  /// The rows for PQL, or for an AST query as JSON, as an Array of Hashes.
  Value query(std::string_view text);
  /// PuppetDB's reply to a client's request for its read API.
  HttpReply read(const QueryRequest& request);
  /// Returns once PuppetDB has queued the command, which is before queries show it. `payload` is a Hash with a
  /// `certname` and a `producer_timestamp`. With `soft_write_failure`, a failure is only logged.
  void submit(std::string_view command, int version, const Value& payload);

  /// A request without a body is a GET.
  using Delegate = std::function<HttpReply(const std::string& server, std::string_view path, std::string_view body)>;
  /// For a process that cannot read this machine's key: from now on, every client's requests go through `delegate`.
  static void delegate_to(Delegate delegate);
  /// Sends such a request, provided that it is a read or a command for one of the configured servers.
  HttpReply post_for_another(const std::string& server, std::string_view path, std::string_view body);

 private:
  HttpReply send(const std::string& server, std::string_view path, std::string_view body);
  /// Nothing if that server is not in service, and then a line more in `failures`.
  std::optional<HttpReply> post(const std::string& server, std::string_view path, std::string_view body,
                                std::vector<std::string>& failures);
  /// The first server that is in service, and its reply.
  std::pair<std::string, HttpReply> ask(std::string_view path, std::string_view body);
  void deliver(std::string_view path, std::string_view body);
  void abandon_inherited_connections();

  const Settings& settings_;
  PuppetdbConfig config_;
  std::unique_ptr<HttpClient> http_;
  pid_t process_ = 0;
  size_t first_reader_ = 0;
};

}  // namespace bunraku
