#include "console/console.h"
#include "server/work/worker.h"
#include "store/query/routes.h"

namespace bunraku::server {
namespace {

Reply serve_query(Worker& worker, const Request& request) {
  const auto send = [&](QueryReply& so_far) {
    if (so_far.body.empty()) return;
    worker.send_piece({so_far.status, so_far.content_type, std::exchange(so_far.body, {}), so_far.headers});
  };
  QueryReply reply = answer_query_request(worker.store(), {.method = request.method,
                                                           .path = request.path,
                                                           .fields = request.query,
                                                           .body = request.body,
                                                           .time_limit = worker.configuration().query_timeout,
                                                           .drain = send});
  return {reply.status, std::move(reply.content_type), std::move(reply.body), std::move(reply.headers)};
}

Reply serve_console(Worker& worker, const Request& request) {
  console::Reply reply =
      console::answer(worker.settings(), worker.store(), {request.path, request.query, request.has_token});
  return {reply.status, std::move(reply.content_type), std::move(reply.body), std::move(reply.headers)};
}

// clang-format off
constexpr Route kQueryRows[] = {
    {"query", "GET POST", "/pdb/", Lane::Queries, serve_query, {Audience::Allowlisted}},
    {"query", "GET", "/status/v1/services/puppetdb-status", Lane::Queries, serve_query, {Audience::Allowlisted}},
    {"query", "GET POST", "/metrics/v2", Lane::Queries, serve_query, {Audience::Allowlisted}},
    {"query", "GET POST", "/metrics/v2/", Lane::Queries, serve_query, {Audience::Allowlisted}},
    // No access rule applies to its paths: front/web_access.h admits them.
    {"console", "", "", Lane::Console, serve_console},
};
// clang-format on

}  // namespace

constexpr std::span<const Route> kQueryRoutes = kQueryRows;

}  // namespace bunraku::server
