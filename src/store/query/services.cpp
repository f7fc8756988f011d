#include "store/query/services.h"

#include "store/query/parameters.h"
#include "store/rows.h"
#include "store/store.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::pql {
namespace {

/// Clients choose their requests by it, so it is the release whose answers ours are compared with.
constexpr std::string_view kPuppetdbVersion = "7.12.1";

constexpr std::string_view kVersionPath = "/pdb/meta/v1/version";
constexpr std::string_view kTimePath = "/pdb/meta/v1/server-time";
constexpr std::string_view kStatusPath = "/status/v1/services/puppetdb-status";
constexpr std::string_view kMetricsPath = "/metrics/v2";
constexpr std::string_view kPopulation = "puppetlabs.puppetdb.population";

struct Gauge {
  std::string_view name;
  std::string_view sql;
};

constexpr std::string_view kActiveNodeCount =
    "SELECT count(*) FROM nodes WHERE deactivated IS NULL AND expired IS NULL";

constexpr Gauge kGauges[] = {
    {"name=avg-resources-per-node", "SELECT coalesce(sum(resource_count) * 1.0 / count(*), 0) FROM nodes"},
    {"name=num-active-nodes", kActiveNodeCount},
    {"name=num-inactive-nodes", "SELECT count(*) FROM nodes WHERE deactivated IS NOT NULL OR expired IS NOT NULL"},
    {"name=num-nodes", kActiveNodeCount},
    {"name=num-resources", "SELECT coalesce(sum(resource_count), 0) FROM nodes"},
    {"name=pct-resource-dupes",
     "SELECT coalesce(1 - (SELECT count(DISTINCT resource) FROM resources r WHERE EXISTS (SELECT 1 FROM "
     "catalog_resources WHERE resource_id = r.id)) * 1.0 / nullif(sum(resource_count), 0), 0) FROM nodes"},
};

QueryReply service_status(Store& store, double time_limit) {
  const bool reachable = empty_on_error<bool>([&] {
    store.read_tables(time_limit, [](Database& database) { database.execute("SELECT 1 FROM store_version"); });
    return true;
  });
  const Value up = Value::boolean(reachable);
  // A command is stored before it is acknowledged, so none waits.
  const Value details = Value::hash({{"maintenance_mode?", Value::boolean(false)},
                                     {"queue_depth", Value::integer(0)},
                                     {"read_db_up?", up},
                                     {"write_db_up?", up},
                                     {"write_dbs_up?", up},
                                     {"write_db", Value::hash({{"default", Value::hash({{"up?", up}})}})}});
  return json_reply(Value::hash({{"service_name", Value::string("puppetdb-status")},
                                 {"service_version", Value::string(kPuppetdbVersion)},
                                 {"service_status_version", Value::integer(1)},
                                 {"detail_level", Value::string("info")},
                                 {"state", Value::string(reachable ? "running" : "error")},
                                 {"status", details},
                                 {"active_alerts", Value::array()}}),
                    reachable ? 200 : 503);
}

/// Jolokia, which serves PuppetDB's metrics, puts the status in the body.
Value jolokia_reply(const Value& asked, int status, std::string_view key, const Value& content) {
  Hash fields{{"request", asked}};
  fields.set(key, content).set("timestamp", Value::integer(epoch_millis() / 1000));
  return Value::hash(std::move(fields.set("status", Value::integer(status))));
}

Value listed_gauges() {
  const Value attribute = Value::hash(
      {{"rw", Value::boolean(false)}, {"type", Value::string("java.lang.Object")}, {"desc", Value::string("Value")}});
  Hash gauges;
  for (const Gauge& gauge : kGauges)
    gauges.set(gauge.name, Value::hash({{"attr", Value::hash({{"Value", attribute}})}}));
  return Value::hash({{kPopulation, Value::hash(std::move(gauges))}});
}

Value metric(Database& database, const Value& asked) {
  const std::string type = ascii_lower(asked.get("type").string_or());
  if (type == "list" && asked.get("path").is_undef()) return jolokia_reply(asked, 200, "value", listed_gauges());
  if (type != "read") {
    return jolokia_reply(asked, 400, "error", Value::string("only 'read', and 'list' without a path, are supported"));
  }
  const Gauge* gauge = find_where(
      kGauges, [&](const Gauge& known) { return asked.get("mbean") == fmt::format("{}:{}", kPopulation, known.name); });
  const Value attribute = asked.get("attribute");
  if (gauge == nullptr || (!attribute.is_undef() && attribute != "Value")) {
    return jolokia_reply(asked, 404, "error", Value::string("there is no such metric: /metrics/v2/list has them all"));
  }
  const Value value = database.rows(gauge->sql).at(0).at(0);
  return jolokia_reply(asked, 200, "value", attribute.is_undef() ? Value::hash({{"Value", value}}) : value);
}

/// `TYPE/MBEAN/ATTRIBUTE`, as the body of a POST would have it.
Value metric_request_in(std::string_view path) {
  const std::vector<std::string> steps = comma_list(path, "/");
  const bool reads = !steps.empty() && steps[0] == "read";
  const std::string_view keys[] = {"type", reads ? "mbean" : "path", "attribute", "path"};
  Hash asked;
  for (size_t i = 0; i < std::min(steps.size(), std::size(keys)); ++i)
    asked.set(keys[i], Value::string(storable_text(steps[i])));
  return Value::hash(std::move(asked));
}

QueryReply metrics(Store& store, const QueryRequest& request) {
  constexpr size_t kMostMetricsBytes = size_t{64} << 10;
  if (request.body.size() > kMostMetricsBytes) throw Error("query-too-large", "the request is too long");
  const Value asked = request.method == "POST" ? json_in_request(request.body, "the body")
                                               : metric_request_in(without_prefix(request.path, kMetricsPath));
  Value answer;
  store.read_tables(request.time_limit, [&](Database& database) {
    const auto read = [&](const Value& one) { return metric(database, one); };
    answer = asked.is_array() ? array_from(asked.as_array(), read) : read(asked);
  });
  return json_reply(answer);
}

}  // namespace

QueryReply json_reply(const Value& body, int status) {
  return {.status = status, .content_type = "application/json; charset=utf-8", .body = to_lossy_json(body)};
}

bool is_service_path(std::string_view path) {
  path = without_suffix(path, "/");
  return path == kVersionPath || path == kTimePath || path == kStatusPath || path == kMetricsPath ||
         path.starts_with(fmt::format("{}/", kMetricsPath));
}

QueryReply answer_service_request(Store& store, const QueryRequest& request) {
  const std::string_view path = without_suffix(request.path, "/");
  if (path == kVersionPath) return json_reply(Value::hash({{"version", Value::string(kPuppetdbVersion)}}));
  if (path == kTimePath) return json_reply(Value::hash({{"server_time", time_column(epoch_millis())}}));
  return path == kStatusPath ? service_status(store, request.time_limit) : metrics(store, request);
}

}  // namespace bunraku::pql
