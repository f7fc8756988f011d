#include "server/work/catalog_order.h"

#include "server/configuration.h"
#include "server/message.h"
#include "store/store.h"
#include "support/text.h"
#include "value/config_value.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

Value given_values(const ConfigValue& wrapper) {
  if (!wrapper) return {};
  wrapper.allow_only({"values"});
  wrapper["values"].map();
  return wrapper["values"].value();
}

std::string ordered_node(const ConfigValue& given) {
  std::string name = given.string();
  check_node_name(name);
  if (contains(name, "/") || name.starts_with('.') || name.starts_with('-')) throw given.must_be("a node's name");
  return name;
}

void read_order_options(const ConfigValue& options, CatalogOrder& order) {
  options.allow_only({"prefer_requested_environment", "capture_logs", "log_level"});
  order.keeps_environment = options["prefer_requested_environment"].flag();
  order.captures_logs = options["capture_logs"].flag();
  if (const ConfigValue level = options["log_level"]) {
    level.choice({"debug", "info", "warning", "err"});
    order.log_level = log::parse_level(level.string());
  }
}

CatalogOrder read_order(const ConfigValue& body) {
  body.allow_only(
      {"certname", "environment", "persistence", "facts", "trusted_facts", "transaction_uuid", "job_id", "options"});
  const ConfigValue persistence = body["persistence"];
  persistence.allow_only({"facts", "catalog"});
  CatalogOrder order{.node = ordered_node(body["certname"]),
                     .environment = body["environment"].string(),
                     .stores_facts = persistence["facts"].boolean(),
                     .stores_catalog = persistence["catalog"].boolean(),
                     .facts = given_values(body["facts"]),
                     .trusted = given_values(body["trusted_facts"])};
  if (!is_environment_name(order.environment)) throw body["environment"].must_be("letters, digits and underscores");
  if (const ConfigValue uuid = body["transaction_uuid"]) order.transaction_uuid = uuid.string();
  // It is another tool's, and names no job of a rollout.
  if (const ConfigValue job = body["job_id"]) job.string();
  if (const ConfigValue options = body["options"]) read_order_options(options, order);
  return order;
}

}  // namespace

CatalogOrder CatalogOrder::parse(std::string_view body) {
  try {
    return read_order(ConfigValue(parse_json(body, "the body"), "the body", {"catalog-order-invalid"}));
  } catch (const Error& error) {
    throw http_error(400, error.summary());
  }
}

}  // namespace bunraku::server
