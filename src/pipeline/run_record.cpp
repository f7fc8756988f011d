#include "pipeline/run_record.h"

#include <algorithm>

#include "compiler/withholding.h"
#include "hiera/lookup.h"
#include "store/memberships.h"
#include "store/stored_secrets.h"
#include "support/error.h"

namespace bunraku {

void keep_node(Store& store, NodeContext& context) {
  const Value facts = context.facts().all();
  store.put_facts({.node = context.node_name(), .environment = context.environment().name(), .facts = facts});
  if (const auto& listed = context.classification().inventory_node)
    keep_membership(store, *context.inventory(), *listed, facts);
}

RunRecord::RunRecord(NodeContext& context) : context_(context), settings_(context.environment().settings()) {
  const std::vector<std::string> processors = settings_.list("reports");
  if (settings_.boolean("storeconfigs") ||
      std::find(processors.begin(), processors.end(), "puppetdb") != processors.end()) {
    store_ = open_store(settings_, StoreAccess::Write);
  }
}

Catalog RunRecord::compile(LocalRun& run) {
  Catalog catalog = settings_.boolean("storeconfigs") ? compile_and_store(run) : run.compile();
  try {
    if (store_)
      remember_ciphertexts(*store_, run.compiler().node().name, run.compiler().hiera().decryptor().decrypted());
  } catch (const Error& error) {
    log::warning("Could not note this catalog's encrypted values in the store: " + error.message());
  }
  return catalog;
}

Catalog RunRecord::compile_and_store(LocalRun& run) {
  // Other nodes must not collect what this one has only rehearsed.
  const bool noop = settings_.boolean("noop");
  if (!noop) keep_node(*store_, context_);
  try {
    Catalog catalog = run.compile();
    if (!noop) store_->put_catalog(catalog_for_store(run.compiler(), catalog));
    return catalog;
  } catch (const Error& error) {
    finish({.host = context_.node_name(),
            .environment = context_.environment().name(),
            .puppet_version = std::string(settings_.puppet_version()),
            .transaction_uuid = new_uuid(),
            .logs = {{.entry = {.level = log::Level::Err, .message = error.summary(), .location = error.location()}}}});
    throw;
  }
}

void RunRecord::finish(const engine::Report& report) {
  const std::unique_ptr<Store> store = std::move(store_);
  if (!store) return;
  try {
    if (settings_.boolean("report")) store->put_report(without_remembered_secrets(*store, report.to_data(false)));
    // A site without a server has nothing else that would.
    sweep_if_due(*store, Retention::from(settings_));
  } catch (const Error& error) {
    log::error("Could not store the report: " + error.message());
  }
}

}  // namespace bunraku
