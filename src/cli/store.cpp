#include "catalog/wire.h"
#include "cli/command.h"
#include "store/import.h"
#include "store/migration.h"
#include "store/report_files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kStoreFlags[] = {
    {"from", "STORE", "For migrate: the file or URL to copy from"},
    {"to", "STORE", "For migrate: the file or URL to copy to, which must be empty"},
    {"json", "", "Print JSON"},
};

void print_store_figures(const Invocation& invocation, Hash figures) {
  if (invocation.has("json")) {
    print_line(to_json(Value::hash(std::move(figures))));
    return;
  }
  for (const auto& [name, value] : figures)
    print_line(fmt::format("{}: {}", replace_all(display(name), "_", " "), display(value)));
}

Hash sweep_store(const Settings& settings) {
  const std::unique_ptr<Store> store = open_store(settings, StoreAccess::Write);
  const Retention retention = Retention::from(settings);
  const SweepCounts counts = store->sweep(retention);
  const int64_t files = sweep_report_files(settings.string("reportdir"), retention, read_uptime(*store));
  return {{"expired_nodes", Value::integer(counts.expired_nodes)},
          {"purged_nodes", Value::integer(counts.purged_nodes)},
          {"dropped_reports", Value::integer(counts.reports)},
          {"dropped_resources", Value::integer(counts.resources)},
          {"dropped_report_files", Value::integer(files)}};
}

/// The setting `store` is whichever end is not named, so that it may be changed before or after.
Hash migrate_as_asked(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.words;
  const std::string configured = invocation.settings.string("store");
  const std::string to = invocation.value("to").value_or(words.empty() ? configured : words.back());
  const std::string unnamed =
      to != configured ? configured : invocation.settings.interpolate(find_setting("store")->default_text);
  const std::string from = invocation.value("from").value_or(words.size() == 2 ? words.front() : unnamed);
  if (from == to)
    throw invocation.usage_error("name another store to copy to, such as postgresql://db.example.com/puppet");

  Hash figures = migrate_store(from, to, [](std::string_view table, int64_t rows) {
    log::show_progress(fmt::format("Copying {}: {} rows", table, rows));
  });
  log::show_progress("");
  if (to != configured) log::notice("Set 'store' in the [main] section of puppet.conf to use the copy");
  return figures;
}

int import_into_store(const Invocation& invocation) {
  if (invocation.words.size() != 1) throw invocation.usage_error("name one file");
  const std::string path = invocation.words[0] == "-" ? "/dev/stdin" : invocation.words[0];
  const ImportCounts counts = import_file(invocation.settings, path, [](int documents) {
    log::show_progress(fmt::format("Read {} documents", documents));
  });
  log::show_progress("");
  if (counts.outdated_facts > 0) {
    log::notice(fmt::format("Skipped {} of facts, since the store has newer ones",
                            counted(static_cast<size_t>(counts.outdated_facts), "set")));
  }
  if (counts.known_reports > 0) {
    log::notice(fmt::format("Skipped {} that the store has already",
                            counted(static_cast<size_t>(counts.known_reports), "report")));
  }
  print_store_figures(invocation, {{"facts", Value::integer(counts.facts)},
                                   {"catalogs", Value::integer(counts.catalogs)},
                                   {"reports", Value::integer(counts.reports)}});
  if (counts.failures == 0) return 0;
  log::error(fmt::format("Could not import {}", counted(static_cast<size_t>(counts.failures), "member")));
  return 1;
}

void print_stored_catalog(const Invocation& invocation) {
  if (invocation.words.size() != 1) throw invocation.usage_error("name one node");
  const auto catalog = open_store(invocation.settings, StoreAccess::Read)->find_catalog(invocation.words.front());
  if (!catalog) throw Error("catalog-not-stored", "the store has no catalog for {}", invocation.words.front());
  print_line(catalog_to_json(*catalog));
}

int run_store(Invocation& invocation) {
  const std::string action = invocation.take_action({"status", "migrate", "import", "sweep", "catalog"}, "status");
  if (invocation.words.size() > (action == "migrate" ? 2U : action == "catalog" || action == "import" ? 1U : 0U)) {
    throw invocation.usage_error(fmt::format("too many arguments for 'store {}'", action));
  }
  if (action == "status") print_store_figures(invocation, describe_store(invocation.settings.string("store")));
  if (action == "migrate") print_store_figures(invocation, migrate_as_asked(invocation));
  if (action == "import") return import_into_store(invocation);
  if (action == "sweep") print_store_figures(invocation, sweep_store(invocation.settings));
  if (action == "catalog") print_stored_catalog(invocation);
  return 0;
}

}  // namespace

constexpr Command kStoreCommand{
    .name = "store",
    .summary = "Inspect, tidy or move the store of facts, catalogs and reports",
    .usage = "store [status]\nstore migrate [[FROM] TO]\nstore import FILE\nstore sweep\nstore catalog NODE",
    .example =
        "store migrate postgresql://puppet@db.example.com/puppet\nstore import puppetdb.tgz\nstore sweep --report_ttl "
        "7d",
    .flags = kStoreFlags,
    .run = run_store,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
