#include "store/query/routes.h"

#include "http/url.h"
#include "store/query/syntax.h"
#include "store/store.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku {
namespace {

constexpr std::string_view kQueryRoute = "/pdb/query/v4";

QueryReply plain_error(int status, const std::string& text) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = storable_text(text) + "\n"};
}

int status_for_failure(const Error& error) {
  if (error.name().starts_with(errors::kQueryPrefix) || error.name() == errors::kRegexTooSlow) return 400;
  return is_store_outage(error) ? 503 : 500;
}

Value json_in_request(std::string_view text, std::string_view what) {
  try {
    return parse_json(text);
  } catch (const Error& error) {
    throw Error("query-request", "{} is not JSON: {}", what, error.message());
  }
}

Hash request_parameters(const QueryRequest& request) {
  Hash parameters;
  for (const auto& [name, text] : decode_fields(request.fields)) parameters.set(name, Value::string(text));
  if (request.method == "POST") {
    // JSON takes up to six bytes for one.
    if (request.body.size() > 8 * pql::kMostBytes) throw Error("query-too-large", "the request is too long");
    const Value body = json_in_request(request.body, "the body");
    if (!body.is_hash()) throw Error("query-request", R"(the body must be an object: {{"query": "nodes {{}}"}})");
    for (const auto& [name, value] : body.as_hash()) parameters.set(name, value);
  }
  const std::vector<std::string> known = {"query",         "limit",  "offset", "order_by",
                                          "include_total", "pretty", "origin", "optimize_drop_unused_joins"};
  for (const auto& entry : parameters) {
    if (contains(known, entry.key.as_string())) continue;
    throw Error("query-unsupported", "the parameter '{}' is not supported", entry.key.as_string())
        .suggest(entry.key.as_string(), known);
  }
  if (parameters.get("query").is_undef()) throw Error("query-request", "the parameter 'query' is missing");
  return parameters;
}

bool is_switched_on(const Value& parameter) { return ruby_to_s(parameter) == "true"; }

std::optional<int64_t> count_parameter(const Hash& parameters, std::string_view name, int64_t least) {
  const Value given = parameters.get(name);
  if (given.is_undef()) return std::nullopt;
  const std::optional<int64_t> count = ruby_integer(ruby_to_s(given), 10);
  if (!count || *count < least) throw Error("query-request", "'{}' must be a whole number, {} or more", name, least);
  return count;
}

std::vector<pql::Ordering> order_parameter(Value given) {
  if (given.is_undef()) return {};
  if (given.is_string()) given = json_in_request(given.as_string(), "'order_by'");
  std::vector<pql::Ordering> keys;
  for (const Value& entry : flatten(given)) {
    const std::string field = entry.get("field").string_or();
    const std::string order = ascii_lower(entry.get("order").string_or());
    const bool is_name = consists_of(field, [](char c) { return is_word(c) || c == '.'; });
    if (!is_name || (!order.empty() && order != "asc" && order != "desc")) {
      throw Error("query-request", R"('order_by' must be a list such as [{{"field": "certname", "order": "desc"}}])");
    }
    keys.push_back({.column = {.field = pql::parse_field(field)}, .descending = order == "desc"});
    if (keys.size() > pql::kMostTerms)
      throw Error("query-too-large", "'order_by' has more than {} fields", pql::kMostTerms);
  }
  return keys;
}

/// How many rows the query has without its paging.
std::string total_rows(Store& store, pql::Query query) {
  query.order.clear();
  query.limit = query.offset = std::nullopt;
  if (query.summarises()) return std::to_string(store.answer(&query).as_array().size());
  query.columns = {{.function = "count"}};
  const Value counted = store.answer(&query);
  return counted.as_array().empty() ? "0" : ruby_to_s(counted.as_array()[0].get("count"));
}

QueryReply rows_as_reply(Store& store, const QuerySource& query, const Hash& parameters) {
  const bool pretty = is_switched_on(parameters.get("pretty"));
  return {.content_type = "application/json; charset=utf-8",
          .body = pretty ? to_pretty_json(store.answer(query)) : store.answer_as_json(query)};
}

QueryReply answer_parameters(Store& store, const Hash& parameters) {
  const Value given = parameters.get("query");
  const std::string text = given.is_string() ? given.string_or() : to_json(given);
  const std::optional<int64_t> limit = count_parameter(parameters, "limit", 1);
  const std::optional<int64_t> offset = count_parameter(parameters, "offset", 0);
  std::vector<pql::Ordering> order = order_parameter(parameters.get("order_by"));
  const bool with_total = is_switched_on(parameters.get("include_total"));
  // A site's PuppetDB takes queries that our parser does not.
  if (!limit && !offset && order.empty() && !with_total) return rows_as_reply(store, text, parameters);
  pql::Query query = pql::parse(text);
  if (limit) query.limit = limit;
  if (offset) query.offset = offset;
  if (!order.empty()) query.order = std::move(order);
  QueryReply reply = rows_as_reply(store, &query, parameters);
  if (with_total) reply.headers.emplace_back("X-Records", total_rows(store, std::move(query)));
  return reply;
}

}  // namespace

QueryReply answer_query_request(Store& store, const QueryRequest& request) {
  if (request.path != kQueryRoute && without_prefix(request.path, kQueryRoute) != "/") {
    return plain_error(404,
                       fmt::format("{} is not supported: send PQL to {}, such as ?query=resources{{type=\"Class\"}}",
                                   request.path, kQueryRoute));
  }
  if (request.method != "GET" && request.method != "POST") {
    QueryReply reply = plain_error(405, fmt::format("{} is not supported: use GET or POST", request.method));
    reply.headers.emplace_back("Allow", "GET, POST");
    return reply;
  }
  try {
    return answer_parameters(store, request_parameters(request));
  } catch (const Error& error) {
    return plain_error(status_for_failure(error), error.render());
  }
}

}  // namespace bunraku
