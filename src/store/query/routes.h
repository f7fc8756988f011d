#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bunraku {

class Store;

/// A request for any path under `/pdb`, from a client that the caller has found on its allow list.
struct QueryRequest {
  std::string_view method;
  std::string_view path;    ///< Whole: "/pdb/query/v4".
  std::string_view fields;  ///< What follows the `?`, still encoded.
  std::string_view body;
};

struct QueryReply {
  int status = 200;
  std::string content_type;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

/// PuppetDB's `/pdb/query/v4`, for PQL. Every Error becomes a reply in plain text: 400 for an error in the request,
/// 404 for another path, 405 for another method, 503 if a later try may work, and 500 for the rest.
///
/// It blocks for as long as the query takes, so a server calls it in a worker that has a time limit.
QueryReply answer_query_request(Store& store, const QueryRequest& request);

}  // namespace bunraku
