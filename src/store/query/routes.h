#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bunraku {

class Store;

struct QueryReply {
  int status = 200;
  std::string content_type;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

/// A request for PuppetDB's read API, from a client that the caller has found on its allow list.
struct QueryRequest {
  std::string_view method;
  std::string_view path;    ///< Whole and decoded: "/pdb/query/v4/nodes".
  std::string_view fields;  ///< What follows the `?`, still encoded.
  std::string_view body;
  /// In seconds; 0 is none. The database stops a query that takes longer. A client's `timeout` can only shorten it.
  double time_limit = 0;
  /// If set, it is called whenever the body has passed 256 KiB, with the status and headers final. It sends what is
  /// there and empties `so_far.body`; the reply that is returned has the rest. An Error after the first call is thrown.
  std::function<void(QueryReply& so_far)> drain;
};

/// Whether `answer_query_request` has a route for this decoded path.
bool is_query_path(std::string_view path);
/// The end of such a path that is a resource's title or a fact's value, and may have slashes in it. Often empty.
std::string last_key_in_path(std::string_view path);

/// PuppetDB's `/pdb/query/v4`, `/pdb/meta/v1`, `/status/v1/services/puppetdb-status` and `/metrics/v2`. An Error
/// becomes a reply in plain text: 400 for an error in the request, 404 for another path, 405 for another method, 503 if
/// the store is down or the time has run out, and 500 for the rest.
///
/// It blocks for as long as the query takes, so a server calls it in a worker that has a time limit.
QueryReply answer_query_request(Store& store, const QueryRequest& request);

}  // namespace bunraku
