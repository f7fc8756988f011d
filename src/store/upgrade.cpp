#include "store/upgrade.h"

#include <algorithm>

#include "store/rows.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kUnknownText = "CAST(NULL AS TEXT)";

struct AddedColumn {
  std::string_view table;
  std::string_view name;  ///< No table of version 2 has a column of this name.
  std::string_view type;
  /// The SQL that gives it from a row of version 2. Empty if SQL cannot.
  std::string_view value = kUnknownText;
};

constexpr AddedColumn kAddedColumns[] = {
    {"nodes", "facts_producer", "{text}"},
    {"nodes", "catalog_producer", "{text}"},
    {"nodes", "catalog_transaction_uuid", "{text}"},
    {"nodes", "catalog_job_id", "{text}"},
    {"nodes", "catalog_code_id", "{text}",
     "(SELECT nullif(CAST(layout AS {json}) ->> 'code_id', '') FROM catalogs WHERE node_id = nodes.id)"},
    // So that the fleet's resources are counted without a look at each.
    {"nodes", "resource_count", "BIGINT", "(SELECT count(*) FROM catalog_resources WHERE node_id = nodes.id)"},
    // From the command "configure expiration". A node with FALSE never expires.
    {"nodes", "expires_facts", "BOOLEAN", "CAST(NULL AS BOOLEAN)"},
    {"nodes", "expires_facts_updated", "{time}"},
    {"factsets", "facts_hash", "{text}", ""},
    {"catalogs", "catalog_hash", "{text}", ""},
    // An array of [source, target, relationship]: two ids of `resources`, and a position in kRelationships.
    {"catalogs", "all_edges", "{json}", ""},
};

/// A server of the earlier release checks the version only when it connects, and would go on storing facts without
/// their terms, and catalogs without their edges. The new names stop it.
constexpr AddedColumn kRenamedColumns[] = {{"factsets", "facts_document", "", "facts"},
                                           {"catalogs", "catalog_digest", "", "digest"}};

struct AddedTable {
  std::string_view name;
  std::string_view definition;
  std::string_view rows;  ///< The SQL that gives them from the tables of version 2.
};

constexpr AddedTable kAddedTables[] = {
    // Every name that some row has. One that none has any more stays until the next sweep.
    {"environments", "(name {text} PRIMARY KEY)",
     "SELECT name FROM (SELECT facts_environment AS name FROM nodes UNION SELECT catalog_environment FROM nodes "
     "UNION SELECT environment FROM reports) used WHERE name IS NOT NULL"},
    {"producers", "(name {text} PRIMARY KEY)",
     "SELECT DISTINCT producer AS name FROM reports WHERE producer IS NOT NULL"},
    // fact_index.h explains these two.
    {"fact_terms", "(term BIGINT NOT NULL, node_id BIGINT NOT NULL, PRIMARY KEY (term, node_id)) {clustered}",
     "SELECT id AS term, id AS node_id FROM nodes WHERE FALSE"},
    {"unindexed_facts",
     "(node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE, name {text} NOT NULL, changed BIGINT NOT NULL, "
     "PRIMARY KEY (node_id, name)) {clustered}",
     "SELECT node_id, name, 0 AS changed FROM facts"},
    // What a node's facts list as `package_inventory`.
    {"node_packages",
     "(node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE, package_name {text} NOT NULL, "
     "version {text} NOT NULL, provider {text} NOT NULL, PRIMARY KEY (node_id, package_name, version, provider)) "
     "{clustered}",
     "SELECT node_id, name AS package_name, name AS version, name AS provider FROM facts WHERE FALSE"},
    // `inputs` is an array of [type, name].
    {"catalog_inputs",
     "(node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE, catalog_uuid {text} NOT NULL, "
     "producer_timestamp {time} NOT NULL, inputs {json} NOT NULL)",
     "SELECT node_id, name AS catalog_uuid, name AS producer_timestamp, value AS inputs FROM facts WHERE FALSE"},
};

constexpr std::string_view kAddedIndexes[] = {
    "unindexed_facts_by_name ON unindexed_facts (name, node_id)",
    "inactive_nodes ON nodes (id) WHERE deactivated IS NOT NULL OR expired IS NOT NULL",
    // To count nodes and their resources.
    "node_sizes ON nodes (resource_count, catalog_environment, deactivated, expired)",
    // Dashboards list the latest runs in this order.
    "reports_by_end ON reports (end_time)",
    // A report's row is wide, so this has all that runs are counted by.
    ("reports_by_status ON reports (status, producer_timestamp, environment, node_id, noop, noop_pending, "
     "corrective_change)"),
    // The few runs that failed, fell back on a cached catalog or logged errors: see health/table_history.cpp.
    ("troubled_reports ON reports (producer_timestamp, node_id, id, status, noop_pending, corrective_change, "
     "cached_catalog_status) WHERE {troubled}"),
    // One failure may come with hundreds of skips. The odd condition is one that `events_by_status` cannot serve.
    "failed_events ON events (report_id, position) WHERE status || '' = 'failure'",
};

bool has_word(std::string_view sql, std::string_view word) {
  for (size_t at = sql.find(word); at != std::string_view::npos; at = sql.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_word(sql[at - 1])) && (end == sql.size() || !is_word(sql[end]))) return true;
  }
  return false;
}

/// Puts what a statement lacks before it, as common table expressions, since a reader may leave nothing in a session.
class UpgradedView final : public Database {
 public:
  explicit UpgradedView(Database& older) : older_(older) {}

  Dialect dialect() const override { return older_.dialect(); }
  const std::string& name() const override { return older_.name(); }
  void each_row(std::string_view sql, const Array& parameters, FunctionRef<void(const Row&)> visit) override {
    older_.each_row(with_additions(sql), parameters, visit);
  }
  void write(FunctionRef<void()> work) override { older_.write(work); }
  void read(FunctionRef<void()> work) override { older_.read(work); }
  void lock(int64_t number, bool shared) override { older_.lock(number, shared); }

 private:
  /// With its schema, which no common table expression hides.
  std::string real_table(std::string_view table) {
    if (is_sqlite(older_)) return fmt::format("main.{}", table);
    const auto row = older_.rows("SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = $1::regclass",
                                 {Value::string(table)});
    return fmt::format("{}.{}", row.at(0).at(0).as_string(), table);
  }

  void add_wider_table(std::vector<std::string>& tables, std::string_view sql, std::string_view table) {
    std::string columns;
    const auto add = [&](const AddedColumn& column) {
      if (column.table != table || !has_word(sql, column.name)) return;
      if (column.value.empty()) {
        throw Error("store-needs-upgrade", "the store {} has version 2, which cannot answer this", name())
            .note("any command that writes to it upgrades it, such as `bunraku store sweep`");
      }
      columns += fmt::format(", {} AS {}", column.value, column.name);
    };
    std::ranges::for_each(kAddedColumns, add);
    std::ranges::for_each(kRenamedColumns, add);
    if (columns.empty()) return;
    tables.push_back(
        fmt::format("{0} AS NOT MATERIALIZED (SELECT *{1} FROM {2} {0})", table, columns, real_table(table)));
  }

  std::string with_additions(std::string_view sql) {
    std::vector<std::string> tables;
    for (const std::string_view table : {"nodes", "factsets", "catalogs"}) add_wider_table(tables, sql, table);
    for (const AddedTable& table : kAddedTables) {
      if (has_word(sql, table.name))
        tables.push_back(fmt::format("{} AS NOT MATERIALIZED ({})", table.name, table.rows));
    }
    if (tables.empty()) return std::string(sql);
    const std::string added = in_dialect(older_, join(tables, ", "));
    for (const std::string_view start : {"WITH RECURSIVE ", "WITH "}) {
      if (sql.starts_with(start)) return fmt::format("{}{}, {}", start, added, sql.substr(start.size()));
    }
    return fmt::format("WITH {} {}", added, sql);
  }

  Database& older_;
};

}  // namespace

void add_to_tables(Database& database) {
  const auto run = [&](const std::string& sql) { database.execute(in_dialect(database, sql)); };
  for (const AddedColumn& column : kRenamedColumns) {
    run(fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", column.table, column.value, column.name));
  }
  for (const AddedColumn& column : kAddedColumns) {
    run(fmt::format("ALTER TABLE {} ADD COLUMN {} {}", column.table, column.name, column.type));
  }
  for (const AddedTable& table : kAddedTables) run(fmt::format("CREATE TABLE {} {}", table.name, table.definition));
  for (const std::string_view index : kAddedIndexes) run(fmt::format("CREATE INDEX {}", index));
  if (!is_sqlite(database)) return;
  // Told that there are few statuses, SQLite seeks a range of times in `reports_by_status` once for each. Otherwise it
  // reads every row in the range. To analyse its schema makes the table of statistics, and loads it.
  run("ANALYZE sqlite_schema");
  run("INSERT INTO sqlite_stat1 VALUES ('reports', 'reports_by_status', '1000000 300000 2 2 1 1 1 1')");
  run("ANALYZE sqlite_schema");
}

void fill_additions(Database& database) {
  const auto run = [&](const std::string& sql) { database.execute(in_dialect(database, sql)); };
  for (const AddedColumn& column : kAddedColumns) {
    if (column.value.empty() || column.value.starts_with("CAST(NULL ")) continue;
    run(fmt::format("UPDATE {} SET {} = {}", column.table, column.name, column.value));
  }
  for (const AddedTable& table : kAddedTables) {
    if (table.name != "unindexed_facts") run(fmt::format("INSERT INTO {} {}", table.name, table.rows));
  }
  work_out_additions(database);
}

std::unique_ptr<Database> as_if_upgraded(Database& database) { return std::make_unique<UpgradedView>(database); }

}  // namespace bunraku
