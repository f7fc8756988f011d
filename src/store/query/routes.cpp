#include "store/query/routes.h"

#include "store/query/answers.h"
#include "store/query/endpoints.h"
#include "store/query/event_counts.h"
#include "store/query/parameters.h"
#include "store/query/services.h"
#include "store/store.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace pql {
namespace {

constexpr std::string_view kQueryRoute = "/pdb/query/v4";

QueryReply plain_error(int status, const std::string& text) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = storable_text(text) + "\n"};
}

int status_for_failure(const Error& error) {
  if (is_store_outage(error) || error.name() == kQueryTimeout) return 503;
  return error.name().starts_with(errors::kQueryPrefix) || error.name() == errors::kRegexTooSlow ? 400 : 500;
}

std::optional<Endpoint> endpoint_at(std::string_view path) {
  return path.starts_with(kQueryRoute) ? find_endpoint(path.substr(kQueryRoute.size())) : std::nullopt;
}

QueryReply not_known(const Named& named) {
  const std::string text = fmt::format("No information is known about {} {}", named.collection->noun, named.name);
  return json_reply(Value::hash({{"error", Value::string(text)}}), 404);
}

/// One request for a route of queries.
class Exchange {
 public:
  Exchange(const QueryRequest& request, const Endpoint& endpoint)
      : request_(request), endpoint_(endpoint), parameters_(request, endpoint.parameters()) {}

  QueryReply answer(Store& store) {
    store.read_tables(parameters_.time_limit(request_.time_limit), [&](Database& database) { answer_from(database); });
    return std::move(reply_);
  }

 private:
  void answer_from(Database& database) {
    for (const Named& parent : endpoint_.parents) {
      if (count_answer_rows(database, parent.query({})) > 0) continue;
      reply_ = not_known(parent);
      return;
    }
    if (endpoint_.single) {
      write_single(database, *endpoint_.single);
      return;
    }
    using enum Collection::Answer;
    switch (endpoint_.collection != nullptr ? endpoint_.collection->answer : Rows) {
      case Rows: write_rows(database, query(), &AnswerRow::append_object); break;
      case Names:
        write_rows(database, query(), [](const AnswerRow& row, std::string& out) { row.append_field(out, 0); });
        break;
      case EventCounts: write_event_counts(database); break;
      case AggregateEventCounts: write_aggregate_event_counts(database); break;
      case ReportPart: write_report_part(database); break;
    }
  }

  Query query() {
    const bool at_root = endpoint_.collection == nullptr;
    text_ = at_root ? parameters_.required_text("query") : parameters_.text("query");
    Query query = at_root               ? parse(text_)
                  : trim(text_).empty() ? make_query(endpoint_.collection->entity, {})
                                        : parse_ast(text_, endpoint_.collection->entity);
    for (const Condition& restriction : endpoint_.restrictions) require(query, restriction);
    query.with_inactive = endpoint_.with_inactive;
    parameters_.apply_to(query);
    return query;
  }

  template <class Write>
  void write_rows(Database& database, const Query& query, const Write& write) {
    if (parameters_.is_on("include_total")) {
      reply_.headers.emplace_back("X-Records", std::to_string(count_answer_rows(database, query)));
    }
    const auto drain = [&] { request_.drain(reply_); };
    ArrayWriter writer(reply_.body, parameters_.is_on("pretty"), request_.drain ? drain : std::function<void()>());
    each_answer_row(database, query, writer.streams(),
                    [&](const AnswerRow& row) { writer.add([&](std::string& out) { std::invoke(write, row, out); }); });
    writer.finish();
  }

  void write_event_counts(Database& database) {
    const std::string subject = parameters_.required_text("summarize_by");
    write_rows(database, counting_events(query(), subject, parameters_),
               [&](const AnswerRow& row, std::string& out) { append_event_counts(out, row, subject); });
  }

  void write_aggregate_event_counts(Database& database) {
    constexpr size_t kMostSubjects = 3;
    const std::string listed = parameters_.required_text("summarize_by");
    const std::vector<std::string_view> subjects = split(listed, ",");
    if (subjects.empty() || subjects.size() > kMostSubjects) {
      throw Error("query-request", "'summarize_by' must list from 1 to {} subjects", kMostSubjects);
    }
    const Query events = query();
    Array rows;
    for (const std::string_view subject : subjects) {
      rows.push_back(aggregate_event_counts(database, counting_events(events, subject, parameters_), subject));
    }
    set_body(to_json(Value::array(std::move(rows))));
  }

  void write_single(Database& database, const Named& named) {
    Query query = named.query({});
    parameters_.apply_to(query);
    query.offset = std::nullopt;
    for (const Condition& restriction : endpoint_.restrictions) require(query, restriction);
    std::string json;
    each_answer_row(database, query, false, [&](const AnswerRow& row) { row.append_object(json); });
    if (json.empty()) {
      reply_ = not_known(named);
    } else {
      set_body(std::move(json));
    }
  }

  void write_report_part(Database& database) {
    const Named& report = endpoint_.parents.back();
    Value part;
    each_answer_row(database, report.query({endpoint_.collection->path}), false,
                    [&](const AnswerRow& row) { part = row.field(0); });
    if (part.is_undef()) {
      reply_ = not_known(report);
    } else {
      set_body(to_json(part.get("data")));
    }
  }

  void set_body(std::string json) { reply_.body = parameters_.is_on("pretty") ? pretty_json(json) : std::move(json); }

  const QueryRequest& request_;
  const Endpoint& endpoint_;
  Parameters parameters_;
  std::string text_;  ///< The query, which its tree points into.
  QueryReply reply_{.content_type = "application/json; charset=utf-8"};
};

QueryReply answer_known_path(Store& store, const QueryRequest& request, const std::optional<Endpoint>& endpoint) {
  if (request.method != "GET" && request.method != "POST") {
    QueryReply reply = plain_error(405, fmt::format("{} is not supported: use GET or POST", request.method));
    reply.headers.emplace_back("Allow", "GET, POST");
    return reply;
  }
  if (QueryReply reply; store.pass_on(request, reply)) return reply;
  return endpoint ? Exchange(request, *endpoint).answer(store) : answer_service_request(store, request);
}

}  // namespace
}  // namespace pql

bool is_query_path(std::string_view path) { return pql::is_service_path(path) || pql::endpoint_at(path); }

std::string last_key_in_path(std::string_view path) {
  const std::optional<pql::Endpoint> endpoint = pql::endpoint_at(path);
  if (!endpoint || endpoint->restrictions.empty()) return "";
  const pql::Condition& last = endpoint->restrictions.back();
  return last.fields[0].name == endpoint->collection->second_key ? last.value.string_or() : "";
}

QueryReply answer_query_request(Store& store, const QueryRequest& request) {
  const std::optional<pql::Endpoint> endpoint = pql::endpoint_at(request.path);
  if (!endpoint && !pql::is_service_path(request.path)) {
    return pql::plain_error(404, fmt::format("{} is not supported: there is no such route", request.path));
  }
  bool begun = false;
  QueryRequest watched = request;
  if (request.drain) {
    watched.drain = [&](QueryReply& so_far) {
      begun = true;
      request.drain(so_far);
    };
  }
  try {
    return pql::answer_known_path(store, watched, endpoint);
  } catch (const Error& error) {
    if (begun) throw;
    return pql::plain_error(pql::status_for_failure(error), error.render());
  }
}

}  // namespace bunraku
