#include "store/migration.h"

#include "store/rows.h"
#include "store/store.h"
#include "store/upgrade.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku {
namespace {

struct CopiedTable {
  std::string_view name;
  std::string_view key;  ///< Its primary key's columns.
  int64_t page_rows;     ///< Fewer where rows are large.
  int since_version = 2;
};

/// A table comes after those that it refers to.
constexpr CopiedTable kCopiedTables[] = {
    {"nodes", "id", 5000},
    {"factsets", "node_id", 200},
    {"facts", "name, node_id", 2000},
    {"classifications", "node_id", 200},
    {"catalog_classes", "name, node_id", 5000},
    {"catalogs", "node_id", 200},
    {"resources", "id", 500},
    {"catalog_resources", "node_id, resource_id", 5000},
    {"reports", "id", 200},
    {"events", "report_id, position", 2000},
    {"shared_values", "name", 200},
    {"jobs", "id", 200},
    {"servers", "name", 200},
    {"environments", "name", 5000, 3},
    {"producers", "name", 5000, 3},
    {"fact_terms", "term, node_id", 5000, 3},
    {"unindexed_facts", "node_id, name", 5000, 3},
    {"node_packages", "node_id, package_name, version, provider", 5000, 3},
    {"catalog_inputs", "node_id", 200, 3},
};

size_t column_count(Database& database, std::string_view table) {
  const std::string_view sql = is_sqlite(database)
                                   ? "SELECT count(*) FROM pragma_table_info($1)"
                                   : "SELECT count(*) FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0";
  return static_cast<size_t>(single_integer(database, sql, {Value::string(table)}));
}

std::vector<bool> json_columns(Database& postgresql, std::string_view table) {
  std::vector<bool> is_json;
  postgresql.each_row(
      "SELECT atttypid = 'jsonb'::regtype FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 "
      "AND NOT attisdropped ORDER BY attnum",
      {Value::string(table)}, [&](const Database::Row& row) { is_json.push_back(row[0].as_boolean()); });
  return is_json;
}

void copy_table(Database& from, Database& to, const CopiedTable& table, FunctionRef<void(int64_t)> progress) {
  const auto key_size = static_cast<ptrdiff_t>(split(table.key, ",").size());
  // PostgreSQL spaces and orders JSON in its own way, and SQLite compares it as text.
  const std::vector<bool> is_json = is_sqlite(from) ? std::vector<bool>() : json_columns(from, table.name);
  // Columns are in one order in every store, and an upgrade adds to the end.
  const size_t width = column_count(to, table.name);
  Array last_key;
  for (int64_t copied = 0;;) {
    const std::string after = fmt::format("WHERE ({}) > ({})", table.key, placeholders(1, last_key.size()));
    std::vector<Database::Row> page =
        from.rows(fmt::format("SELECT {1}, t.* FROM {0} t {2} ORDER BY {1} LIMIT {3}", table.name, table.key,
                              last_key.empty() ? "" : after, table.page_rows),
                  last_key);
    if (page.empty()) break;
    last_key.assign(page.back().begin(), page.back().begin() + key_size);
    for (Database::Row& row : page) {
      row.erase(row.begin(), row.begin() + key_size);
      for (size_t i = 0; i < is_json.size(); ++i) {
        if (is_json[i] && row[i].is_string()) row[i] = json_column(column_json(row[i]));
      }
      row.resize(width);
    }
    to.insert(fmt::format("INSERT INTO {}", table.name), page);
    copied += static_cast<int64_t>(page.size());
    progress(copied);
  }
}

/// PostgreSQL would otherwise number new rows from 1 again, and plan for empty tables.
void settle_copied_table(Database& postgresql, const CopiedTable& table) {
  if (table.name == "nodes" || table.name == "resources" || table.name == "reports") {
    postgresql.execute(fmt::format("SELECT setval(pg_get_serial_sequence('{0}', 'id'), max(id)) FROM {0}", table.name));
  }
  postgresql.execute(fmt::format("ANALYZE {}", table.name));
}

std::unique_ptr<Database> open_existing_store(const std::string& location) {
  std::unique_ptr<Database> database = open_database(location, StoreAccess::Read);
  if (database && stored_version(*database) != 0) return database;
  throw missing_store(database ? database->name() : location);
}

Hash with_row_counts(Hash figures, Database& database) {
  for (const std::string_view table : {"nodes", "catalogs", "resources", "reports"}) {
    figures.set(table, Value::integer(single_integer(database, fmt::format("SELECT count(*) FROM {}", table))));
  }
  return figures;
}

}  // namespace

Hash describe_store(const std::string& location) {
  const std::unique_ptr<Database> database = open_existing_store(location);
  return with_row_counts(
      Hash{{"store", Value::string(database->name())}, {"version", Value::integer(stored_version(*database))}},
      *database);
}

Hash migrate_store(const std::string& from, const std::string& to,
                   FunctionRef<void(std::string_view, int64_t)> progress) {
  const std::unique_ptr<Database> source = open_existing_store(from);
  const std::unique_ptr<Database> target = open_database(to, StoreAccess::Write);
  create_tables(*target);
  target->write([&] {
    source->read([&] {
      const int version = stored_version(*source);
      for (const CopiedTable& table : kCopiedTables) {
        if (target->first_row(fmt::format("SELECT 1 FROM {} LIMIT 1", table.name))) {
          throw Error("store-not-empty", "the store {} already holds {}", target->name(), table.name)
              .note("data is copied only into an empty store");
        }
        if (table.since_version > version) continue;
        copy_table(*source, *target, table, [&](int64_t rows) { progress(table.name, rows); });
        if (!is_sqlite(*target)) settle_copied_table(*target, table);
      }
      if (version < kSchemaVersion) fill_additions(*target);
    });
  });
  return with_row_counts(Hash{{"from", Value::string(source->name())}, {"to", Value::string(target->name())}}, *target);
}

}  // namespace bunraku
