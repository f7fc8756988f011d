// The tables, and how they are made.

#include "store/rows.h"
#include "store/upgrade.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr int kOldestVersion = 2;

// These are the tables of version 2, to which upgrade.cpp adds, in a new store too. Any change to released tables, even
// to the order of columns, needs a new kSchemaVersion and an upgrade of existing stores.
//
// {id} is a row's own number. {text} sorts by bytes. {json} is jsonb in PostgreSQL and `storable_json` text in SQLite.
// {time} is text such as 2024-01-31T08:00:00.000Z, which sorts as time does. Where PuppetDB has a field for a column,
// the column has its name. SQLite keeps the rows of a {clustered} table in the order of its key.

constexpr std::string_view kTables = R"(
CREATE TABLE store_version (version INTEGER NOT NULL);

CREATE TABLE nodes (
  id {id},
  certname {text} NOT NULL UNIQUE,
  facts_timestamp {time},
  facts_environment {text},
  catalog_timestamp {time},
  catalog_environment {text},
  -- A node is active while `deactivated` and `expired` are both NULL. `last_seen` is when it last sent anything.
  deactivated {time},
  expired {time},
  last_seen {time},
  -- Copied from the latest report, so that the status of every node is one narrow scan.
  latest_report_id BIGINT,
  report_timestamp {time},
  report_environment {text},
  latest_report_hash {text},
  latest_report_status {text},
  latest_report_noop BOOLEAN,
  latest_report_noop_pending BOOLEAN,
  latest_report_corrective_change BOOLEAN,
  latest_report_job_id {text},
  cached_catalog_status {text},
  -- Of the last catalog.
  catalog_version {text},
  catalog_uuid {text});

-- Each node's facts whole and in their own order, as JSON text. `trusted` is not among them.
CREATE TABLE factsets (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  trusted {json} NOT NULL,
  facts TEXT NOT NULL);

-- The same for searching: a row for each top-level fact, and one for `trusted`. One fact of every node is one short
-- scan. In the first release's stores this table is not clustered, which changes no statement and no answer.
CREATE TABLE facts (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  name {text} NOT NULL,
  value {json} NOT NULL,
  PRIMARY KEY (name, node_id)) {clustered};
CREATE INDEX facts_by_node ON facts (node_id);

CREATE TABLE classifications (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  inputs {text} NOT NULL,
  classification TEXT NOT NULL);

-- The classes of each node's last catalog, in lower case.
CREATE TABLE catalog_classes (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  name {text} NOT NULL,
  PRIMARY KEY (name, node_id)) {clustered};
CREATE INDEX catalog_classes_by_node ON catalog_classes (node_id);

-- `layout` has the rest of the catalog as JSON text: its tags, classes, edges and the order of its resources.
CREATE TABLE catalogs (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  digest {text} NOT NULL,
  layout TEXT NOT NULL);

-- Each distinct resource once, whoever has it. One that nobody has stays until the next sweep. `digest` covers the
-- whole row; `resource` only the type, title and parameters. `export` is what a collector gets, as JSON text.
CREATE TABLE resources (
  id {id},
  digest {text} NOT NULL UNIQUE,
  type {text} NOT NULL,
  title {text} NOT NULL,
  exported BOOLEAN NOT NULL,
  resource {text} NOT NULL,
  file {text},
  line BIGINT,
  tags {json} NOT NULL,
  parameters {json} NOT NULL,
  export TEXT);
{indexes by type and title};
CREATE INDEX resources_exported ON resources (type) WHERE exported;

CREATE TABLE catalog_resources (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  resource_id BIGINT NOT NULL,
  PRIMARY KEY (node_id, resource_id)) {clustered};
CREATE INDEX catalog_resources_by_resource ON catalog_resources (resource_id, node_id);

-- `metrics` and `logs` are arrays in PuppetDB's form.
CREATE TABLE reports (
  id {id},
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  hash {text} NOT NULL UNIQUE,
  receive_time {time} NOT NULL,
  producer_timestamp {time} NOT NULL,
  start_time {time} NOT NULL,
  end_time {time} NOT NULL,
  environment {text},
  status {text},
  noop BOOLEAN,
  noop_pending BOOLEAN,
  corrective_change BOOLEAN,
  puppet_version {text},
  report_format BIGINT,
  configuration_version {text},
  transaction_uuid {text},
  catalog_uuid {text},
  code_id {text},
  job_id {text},
  cached_catalog_status {text},
  producer {text},
  metrics {json} NOT NULL,
  logs {json} NOT NULL);
CREATE INDEX reports_by_node ON reports (node_id, producer_timestamp);
CREATE INDEX reports_by_age ON reports (producer_timestamp);

-- A skipped resource has one event, with the status 'skipped'. The two values are text, as PuppetDB is sent them.
CREATE TABLE events (
  report_id BIGINT NOT NULL REFERENCES reports ON DELETE CASCADE,
  position BIGINT NOT NULL,
  status {text} NOT NULL,
  timestamp {time} NOT NULL,
  resource_type {text} NOT NULL,
  resource_title {text} NOT NULL,
  property {text},
  name {text},
  corrective_change BOOLEAN,
  containing_class {text},
  containment_path {json},
  file {text},
  line BIGINT,
  old_value {text},
  new_value {text},
  message {text},
  PRIMARY KEY (report_id, position));
CREATE INDEX events_by_status ON events (status);

CREATE TABLE shared_values (name {text} PRIMARY KEY, value TEXT NOT NULL);

-- For jobs.h: what a rollout adds to one run of an agent, and the servers that would hand it over.
CREATE TABLE jobs (id {text} PRIMARY KEY, certname {text}, extras TEXT, expires BIGINT, used BIGINT);
CREATE TABLE servers (name {text} PRIMARY KEY)
)";

/// A CASE, so that no planner takes it apart.
constexpr std::string_view kTroubledReport =
    "(CASE WHEN status IS NULL OR status NOT IN ('changed', 'unchanged') OR cached_catalog_status = 'on_failure' OR "
    "{logs errors} THEN 1 ELSE 0 END = 1)";

constexpr DialectForm kDialectForms[] = {
    {"{id}", "INTEGER PRIMARY KEY AUTOINCREMENT", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY"},
    {"{text}", "TEXT", "TEXT COLLATE \"C\""},
    {"{time}", "TEXT", "TEXT COLLATE \"C\""},
    {"{json}", "TEXT", "JSONB"},
    {"{clustered}", "WITHOUT ROWID", ""},
    // PostgreSQL's ordinary index refuses a title of more than 2,700 bytes, which an exec may have.
    {"{indexes by type and title}", "CREATE INDEX resources_by_type ON resources (type, title)",
     "CREATE INDEX resources_by_type ON resources (type);"
     "CREATE INDEX resources_by_title ON resources USING spgist (title)"},
    // These are of a row of `reports`. The first is the condition of the index `troubled_reports`, and has the second.
    {"{troubled}", kTroubledReport, kTroubledReport},
    // In JSON text, no string can hold such quotes.
    {"{logs errors}",
     R"((instr(logs, '"level":"err"') OR instr(logs, '"level":"crit"') OR instr(logs, '"level":"alert"') OR )"
     R"(instr(logs, '"level":"emerg"')))",
     R"((logs @> '[{"level":"err"}]' OR logs @> '[{"level":"crit"}]' OR logs @> '[{"level":"alert"}]' OR )"
     R"(logs @> '[{"level":"emerg"}]'))"},
    // An array that has at least those lines.
    {"{error lines}",
     "(SELECT json_group_array(json(value)) FROM json_each(logs) "
     "WHERE json_extract(value, '$.level') IN ('err', 'crit', 'alert', 'emerg'))",
     R"(jsonb_path_query_array(logs, '$[*] ? (@.level like_regex "^(err|crit|alert|emerg)$")'))"},
};

void run_tables_script(Database& database) {
  std::string script;
  for (const std::string_view line : split(kTables, "\n")) {
    if (!trim(line).starts_with("--")) script.append(line).push_back('\n');
  }
  script = in_dialect(database, script);
  for (const std::string_view statement : split(script, ";")) database.execute(trim(statement));
}

}  // namespace

std::string in_dialect(const Database& database, std::string sql) {
  return with_forms(kDialectForms, is_sqlite(database), std::move(sql));
}

std::string with_forms(std::span<const DialectForm> forms, bool for_sqlite, std::string sql) {
  for (const DialectForm& form : forms) {
    if (contains(sql, form.mark)) sql = replace_all(sql, form.mark, for_sqlite ? form.sqlite : form.postgresql);
  }
  return sql;
}

int stored_version(Database& database) {
  const std::string_view search = is_sqlite(database) ? "SELECT 1 FROM sqlite_master WHERE name = 'store_version'"
                                                      : "SELECT 1 FROM pg_tables WHERE tablename = 'store_version' "
                                                        "AND schemaname = ANY (current_schemas(false))";
  if (!database.first_row(search)) return 0;
  const int64_t version = single_integer(database, "SELECT coalesce(max(version), 0) FROM store_version");
  if (version > kSchemaVersion) {
    throw Error("store-too-new", "the store {} has version {}, and this release knows only versions up to {}",
                database.name(), version, kSchemaVersion)
        .note("a later release of bunraku has written it; use that one");
  }
  if (version < kOldestVersion) {
    throw Error("store-too-old", "the store {} has version {}, and this release reads none before {}", database.name(),
                version, kOldestVersion)
        .note("the previous release's `store migrate` makes an upgraded copy; or set 'store' to a new location");
  }
  return static_cast<int>(version);
}

void create_tables(Database& database) {
  if (stored_version(database) == kSchemaVersion) return;
  database.write([&] {
    database.lock(kSchemaLock, false);
    const int version = stored_version(database);
    if (version == kSchemaVersion) return;
    if (version == 0) {
      run_tables_script(database);
    } else {
      log::notice(
          fmt::format("Upgrading the store {} from version {} to {}", database.name(), version, kSchemaVersion));
      if (!is_sqlite(database)) shorten_overlong_labels(database);
    }
    add_to_tables(database);
    if (version != 0) fill_additions(database);
    database.execute("DELETE FROM store_version");
    database.execute("INSERT INTO store_version VALUES ($1)", {Value::integer(kSchemaVersion)});
  });
}

}  // namespace bunraku
