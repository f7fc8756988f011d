#include "pipeline/remote_catalog_run.h"

#include "catalog/wire.h"
#include "ruby/agent/facts.h"
#include "support/files.h"

namespace bunraku {
namespace {

Settings settings_for_delivery(Settings settings, const Delivery& delivery) {
  if (!delivery.library_directory.empty()) {
    settings.set("libdir", delivery.library_directory);
    settings.set("factpath", join_path(delivery.library_directory, "facter"));
  }
  if (!delivery.facts_directory.empty()) settings.set("pluginfactdest", delivery.facts_directory);
  return settings;
}

}  // namespace

RemoteCatalogRun::RemoteCatalogRun(const Settings& settings, const Delivery& delivery, engine::FileSource& files)
    : settings_(settings_for_delivery(settings, delivery)),
      context_(settings_, {.node = delivery.node,
                           .environment = delivery.environment,
                           .code = {.main = MainManifest::none(), .remote = true}}),
      local_(context_, &files) {}

Catalog RemoteCatalogRun::read_catalog(std::string_view json, std::string_view origin) {
  return catalog_from_json(json, origin, &context_.loader());
}

Catalog RemoteCatalogRun::read_catalog(const Value& data, std::string_view origin) {
  return catalog_from_data(data, origin, &context_.loader());
}

Facts RemoteCatalogRun::gather_facts_again() {
  later_custom_facts_ = ruby::make_custom_facts(context_.environment());
  return Facts::live(context_.environment(), later_custom_facts_.get());
}

}  // namespace bunraku
