#include "environment/settings.h"
#include "store/puppetdb/puppetdb_store.h"
#include "store/sql_store.h"

namespace bunraku {

Retention Retention::from(const Settings& settings) {
  return {.report_ttl = settings.integer("report_ttl"),
          .node_ttl = settings.integer("node_ttl"),
          .node_purge_ttl = settings.integer("node_purge_ttl")};
}

std::unique_ptr<Store> open_store(const Settings& settings, StoreAccess access) {
  const std::string producer = access == StoreAccess::Write ? settings.string("node_name_value") : "";
  return prefer_puppetdb(settings, std::make_unique<SqlStore>(settings.string("store"), access, producer));
}

bool store_exists(const Settings& settings) {
  return has_puppetdb(settings) || open_database(settings.string("store"), StoreAccess::Read) != nullptr;
}

}  // namespace bunraku
