#include "store/query/parameters.h"

#include <cmath>

#include "http/url.h"
#include "store/query/conditions.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::pql {
namespace {

constexpr std::string_view kCommonParameters =
    "pretty timeout origin optimize_drop_unused_joins include_facts_expiration include_package_inventory";

}  // namespace

Value json_in_request(std::string_view text, std::string_view what) {
  try {
    return parse_strict_json(text);
  } catch (const Error& error) {
    Error refusal("query-request", "{} is not JSON: {}", what,
                  without_prefix(error.message(), "this is not valid JSON: "));
    for (const Error::Note& note : error.notes()) refusal.note(note.text);
    throw std::move(refusal);
  }
}

Parameters::Parameters(const QueryRequest& request, std::string_view own) {
  // JSON takes up to six bytes for one.
  if (request.body.size() > 8 * kMostBytes) throw Error("query-too-large", "the request is too long");
  // PuppetDB's manual sends a form in the body of a GET.
  for (const std::string_view form : {request.fields, request.method == "GET" ? request.body : ""}) {
    for (const auto& [name, text] : decode_fields(form)) given_.set(name, Value::string(text));
  }
  if (request.method == "POST" && !request.body.empty()) {
    if (is_word(request.body[0]) && contains(request.body, '=')) {
      throw Error("query-request", "the body of a POST must be JSON")
          .note("send a form with GET, as `curl --get` does");
    }
    const Value body = json_in_request(request.body, "the body");
    if (!body.is_hash()) throw Error("query-request", R"(the body must be an object: {{"query": "nodes {{}}"}})");
    for (const auto& [name, value] : body.as_hash()) given_.set(name, value);
  }
  const std::vector<std::string> known = comma_list(fmt::format("{} {}", own, kCommonParameters), " ");
  for (const auto& entry : given_) {
    if (contains(known, entry.key.as_string())) continue;
    throw Error("query-unsupported", "the parameter '{}' is not supported", entry.key.as_string())
        .suggest(entry.key.as_string(), known);
  }
}

std::string Parameters::text(std::string_view name) const {
  const Value given = given_.get(name);
  if (given.is_string() || given.is_undef()) return given.string_or();
  try {
    return to_json(given);
  } catch (const Error& error) {
    throw Error("query-request", "'{}' is not valid: {}", name, error.message());
  }
}

std::string Parameters::required_text(std::string_view name) const {
  if (!has(name)) throw Error("query-request", "the parameter '{}' is missing", name);
  return text(name);
}

bool Parameters::is_on(std::string_view name) const { return equals_ignoring_case(text(name), "true"); }

double Parameters::time_limit(double most) const {
  if (!has("timeout")) return most;
  const double asked = ruby_float(text("timeout")).value_or(-1);
  if (asked < 0 || !std::isfinite(asked)) throw Error("query-request", "'timeout' must be a number of seconds");
  return asked > 0 && (most == 0 || asked < most) ? asked : most;
}

std::optional<int64_t> Parameters::count(std::string_view name, int64_t least) const {
  if (!has(name)) return std::nullopt;
  const std::optional<int64_t> number = ruby_integer(text(name), 10);
  if (!number || *number < least) throw Error("query-request", "'{}' must be a whole number, {} or more", name, least);
  return number;
}

std::vector<Ordering> Parameters::order() const {
  const auto malformed = [] {
    return Error("query-request", R"('order_by' must be a list such as [{{"field": "certname", "order": "desc"}}])");
  };
  if (text("order_by").empty()) return {};
  const Value list = json_in_request(text("order_by"), "'order_by'");
  if (!list.is_array()) throw malformed();
  if (list.as_array().size() > kMostTerms)
    throw Error("query-too-large", "'order_by' has more than {} fields", kMostTerms);
  std::vector<Ordering> keys;
  for (const Value& entry : list.as_array()) {
    if (!entry.get("field").is_string()) throw malformed();
    const bool directed = entry.as_hash().contains(Value::string("order"));
    const std::string order = entry.get("order").is_undef() ? "asc" : ascii_lower(entry.get("order").string_or());
    if ((order != "asc" && order != "desc") || entry.as_hash().size() != (directed ? 2U : 1U)) throw malformed();
    keys.push_back({.column = {.field = parse_field(entry.get("field").as_string())}, .descending = order == "desc"});
  }
  return keys;
}

std::optional<TimeWindow> Parameters::distinct_window() const {
  if (!has("distinct_resources") && !has("distinct_start_time") && !has("distinct_end_time")) return std::nullopt;
  const std::optional<EpochMillis> start = time_in_query(given_.get("distinct_start_time"));
  const std::optional<EpochMillis> end = time_in_query(given_.get("distinct_end_time"));
  if (!has("distinct_resources") || !start || !end) {
    throw Error("query-request",
                "'distinct_resources' goes with two times, 'distinct_start_time' and 'distinct_end_time'");
  }
  return is_on("distinct_resources") ? std::optional(TimeWindow{*start, *end}) : std::nullopt;
}

void Parameters::apply_to(Query& query) const {
  if (const auto limit = count("limit", 1)) query.limit = limit;
  if (const auto offset = count("offset", 0)) query.offset = offset;
  if (std::vector<Ordering> keys = order(); !keys.empty()) query.order = std::move(keys);
  query.last_events = distinct_window();
  query.with_extras = (query.entity == "nodes" && is_on("include_facts_expiration")) ||
                      (query.entity == "factsets" && is_on("include_package_inventory"));
}

}  // namespace bunraku::pql
