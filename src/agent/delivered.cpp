#include "agent/delivered.h"

#include "catalog/wire.h"
#include "ruby/agent/facts.h"
#include "support/files.h"

namespace bunraku {
namespace {

Settings settings_for_delivery(Settings settings, const Delivery& delivery) {
  settings.set("environmentpath", "");
  settings.set("modulepath", "");
  // On a server's own machine, puppet.conf may name a classifier that this run has no use for.
  settings.set("node_terminus", "plain");
  if (!delivery.library_folder.empty()) {
    settings.set("libdir", delivery.library_folder);
    settings.set("factpath", join_path(delivery.library_folder, "facter"));
  }
  if (!delivery.facts_folder.empty()) settings.set("pluginfactdest", delivery.facts_folder);
  return settings;
}

}  // namespace

DeliveredRun::DeliveredRun(const Settings& settings, const Delivery& delivery, engine::FileSource& files)
    : settings_(settings_for_delivery(settings, delivery)),
      workspace_(settings_,
                 {.node = delivery.node, .environment = delivery.environment, .code = "", .classify = false}),
      local_(workspace_, &files) {}

Catalog DeliveredRun::read_catalog(std::string_view json, std::string_view origin) {
  return catalog_from_json(json, origin, &workspace_.loader());
}

Catalog DeliveredRun::read_catalog(const Value& data, std::string_view origin) {
  return catalog_from_data(data, origin, &workspace_.loader());
}

Facts DeliveredRun::gather_facts_again() {
  later_custom_facts_ = ruby::make_custom_facts(workspace_.environment());
  return Facts::live(workspace_.environment(), later_custom_facts_.get());
}

}  // namespace bunraku
