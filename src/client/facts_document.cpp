#include "client/facts_document.h"

#include "client/certificate_refresh.h"
#include "client/credentials.h"
#include "environment/settings.h"
#include "facts/facts.h"
#include "pki/authority.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::remote {
namespace {

void warn_above_limit(const Settings& settings, std::string_view setting, size_t amount, std::string_view what) {
  const int64_t limit = settings.integer(setting);
  if (limit > 0 && amount > static_cast<size_t>(limit)) {
    log::warning(fmt::format("{} is {}, which is above {} ({})", what, amount, setting, limit));
  }
}

/// The number of named facts at any depth. Warns of each name or value that is too long.
size_t count_facts(const Settings& settings, const Value& value, const std::string& path) {
  check_stack();
  size_t count = 0;
  if (value.is_hash()) {
    for (const auto& [key, item] : value.as_hash()) {
      count += 1 + count_facts(settings, item, path + (path.empty() ? "" : ".") + ruby_to_s(key));
    }
  } else if (value.is_array()) {
    for (const Value& item : value.as_array()) count += count_facts(settings, item, path);
  } else {
    warn_above_limit(settings, "fact_name_length_soft_limit", path.size(), "The length of the name " + path);
    if (value.is_string()) {
      warn_above_limit(settings, "fact_value_length_soft_limit", value.as_string().size(), "The length of " + path);
    }
  }
  return count;
}

}  // namespace

std::string facts_document(const Settings& settings, std::string_view node, Facts& facts) {
  const Value& values = facts.all();
  warn_above_limit(settings, "top_level_facts_soft_limit", values.as_hash().size(), "The number of top-level facts");
  warn_above_limit(settings, "number_of_facts_soft_limit", count_facts(settings, values, ""), "The number of facts");
  timespec expiry = now();
  expiry.tv_sec += settings.integer("runinterval");
  std::string json = to_lossy_json(Value::hash({{"name", Value::string(node)},
                                                {"values", values},
                                                {"timestamp", Value::string(report_time(now()))},
                                                {"expiration", Value::string(report_time(expiry))}}));
  warn_above_limit(settings, "payload_soft_limit", json.size(), "The size of the facts");
  return json;
}

bool has_server(const Settings& settings) {
  if (settings.given("store") && !settings.given_by_flag("server")) return false;
  return settings.given("server") || settings.given("server_list") || settings.boolean("use_srv_records") ||
         (is_enrolled(settings) && !pki::Authority::exists(settings));
}

void upload_facts(const Settings& settings, const std::string& node, Facts& facts) {
  ServerLink link(settings, current_tls(settings));
  const std::string document = facts_document(settings, node, facts);
  log::notice(fmt::format("Uploading facts for '{}' to '{}'", node, link.address(Service::Catalogs)));
  link.put("facts", node, settings.string("environment"), document);
}

}  // namespace bunraku::remote
