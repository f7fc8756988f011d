// The part of Store that opens it, and that knows nodes as a whole.

#include "store/store.h"

#include <algorithm>
#include <cstdlib>

#include "environment/settings.h"
#include "store/fact_index.h"
#include "store/health/states.h"
#include "store/puppetdb/puppetdb_store.h"
#include "store/rows.h"
#include "store/stored_secrets.h"
#include "store/upgrade.h"
#include "store/uptime.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Well within what PostgreSQL can index, and twice what DNS allows.
constexpr size_t kLongestNodeName = 512;

/// Whether a document made at `time` makes an inactive node active. `deactivated` and `expired` are 0 if it is not.
bool reactivates(EpochMillis time, Sender sender, EpochMillis deactivated, EpochMillis expired) {
  if (sender == Sender::Import) return deactivated == 0 && expired != 0 && time > expired;
  return deactivated != 0 ? !is_outdated(time, deactivated) : expired != 0;
}

}  // namespace

std::string_view NodeStatus::state(EpochMillis now, int64_t silent_after) const {
  // Facts may be imported on a node's behalf, so a report is the better sign of life.
  const EpochMillis heard = report_time != 0 ? report_time : last_seen;
  // A time far in the future is from a clock that was ahead, and nothing has come since.
  if (heard != 0 && std::abs(now - heard) / 1000 >= silent_after) return "silent";
  return report_time == 0 ? "unreported" : last_run();
}

std::string_view NodeStatus::last_run() const {
  return report_time == 0 ? "" : health::RunOutcome{status, noop_pending, corrective, fell_back, logged_errors}.state();
}

Hash NodeStatus::to_data() const {
  const auto time = [](EpochMillis value) { return value == 0 ? Value() : Value::string(iso_time(value)); };
  return {{"name", Value::string_or_undef(name)},
          {"environment", Value::string_or_undef(environment)},
          {"latest_report_status", Value::string_or_undef(status)},
          {"last_run", Value::string_or_undef(last_run())},
          {"report_timestamp", time(report_time)},
          {"catalog_timestamp", time(catalog_time)},
          {"facts_timestamp", time(facts_time)},
          {"deactivated", time(deactivated)},
          {"expired", time(expired)}};
}

void check_node_name(std::string_view name) {
  bool plain = !name.empty() && name.size() <= kLongestNodeName && !utf8::find_invalid(name);
  for (const char c : name) plain = plain && static_cast<unsigned char>(c) >= ' ';
  if (plain) return;
  throw Error("node-name-invalid", "a node's name must be 1 to {} bytes of text, with no control characters",
              kLongestNodeName);
}

Store::Store(std::string location, StoreAccess access, std::string producer)
    : location_(std::move(location)), access_(access), producer_(std::move(producer)) {}

Database& Store::database() {
  if (up_to_date_) return *database_;
  if (!database_) database_ = open_database(location_, access_);
  if (database_ && wait_limit_) database_->limit_waits(*wait_limit_);
  if (access_ == StoreAccess::Write) create_tables(*database_);
  const int version = database_ ? stored_version(*database_) : 0;
  up_to_date_ = version == kSchemaVersion;
  if (up_to_date_) return *database_;
  if (version != 0) {
    if (!upgraded_view_) upgraded_view_ = as_if_upgraded(*database_);
    return *upgraded_view_;
  }
  if (!empty_database_) {
    empty_database_ = open_memory_database();
    create_tables(*empty_database_);
    empty_database_->execute("PRAGMA query_only = ON");
  }
  return *empty_database_;
}

std::string Store::open() {
  database();
  return database_ ? database_->name() : location_;
}

void Store::disconnect() {
  if (!is_postgresql_url(location_)) return;
  upgraded_view_.reset();
  database_.reset();
  up_to_date_ = false;
}

void Store::limit_waits(double seconds) {
  wait_limit_ = seconds;
  if (database_) database_->limit_waits(seconds);
}

void Store::batch(FunctionRef<void()> writes) { database().write(writes); }

void Store::write_node(std::string_view node, EpochMillis time, Sender sender,
                       FunctionRef<void(Database&, const NodeRow&)> work) {
  check_node_name(node);
  const bool imported = sender == Sender::Import;
  const std::string sql = fmt::format(
      "INSERT INTO nodes (certname, last_seen) VALUES ($1, {}) ON CONFLICT (certname) DO UPDATE SET last_seen = {} "
      "RETURNING id, facts_timestamp, catalog_timestamp, deactivated, expired",
      stamp_for_aging("$2"),
      imported ? "CASE WHEN nodes.last_seen > $3 THEN nodes.last_seen ELSE $3 END" : "excluded.last_seen");
  Array parameters{Value::string(node), time_column(epoch_millis())};
  if (imported) parameters.push_back(time_column(time));
  Database& db = database();
  db.write([&] {
    // In PostgreSQL this also locks the node's row.
    const Database::Row row = db.rows(sql, parameters).at(0);
    if (reactivates(time, sender, column_time(row[3]), column_time(row[4]))) {
      db.execute("UPDATE nodes SET deactivated = NULL, expired = NULL WHERE id = $1", {row[0]});
    }
    work(db, {.id = row[0], .facts_time = column_time(row[1]), .catalog_time = column_time(row[2])});
  });
}

bool Store::deactivate(std::string_view node, EpochMillis time) {
  const std::string sql =
      fmt::format("UPDATE nodes SET deactivated = coalesce(deactivated, {}) WHERE certname = $1 RETURNING id",
                  stamp_for_aging("$2"));
  return !database().change(sql, {Value::string(node), time_column(time)}).empty();
}

bool Store::deactivate_as_of(std::string_view node, EpochMillis time) {
  Database& db = database();
  bool done = false;
  db.write([&] {
    // The update locks its row.
    const auto times = db.first_row(
        "UPDATE nodes SET expired = expired WHERE certname = $1 RETURNING facts_timestamp, catalog_timestamp, "
        "(SELECT producer_timestamp FROM reports r WHERE r.id = latest_report_id)",
        {Value::string(node)});
    // A time in the future is from a clock that was ahead, and must not keep a node from being retired.
    const auto is_later = [&](const Value& stored) {
      return column_time(stored) > time && column_time(stored) <= epoch_millis();
    };
    done = times && std::ranges::none_of(*times, is_later) && Store::deactivate(node, time);
  });
  return done;
}

void Store::put_expiration(std::string_view node, bool expires, EpochMillis time, Sender sender) {
  write_node(node, time, sender, [&](Database& db, const NodeRow& row) {
    const Value last = db.rows("SELECT expires_facts_updated FROM nodes WHERE id = $1", {row.id}).at(0).at(0);
    if (is_outdated(time, column_time(last))) return;
    db.execute("UPDATE nodes SET expires_facts = $2, expires_facts_updated = $3 WHERE id = $1",
               {row.id, Value::boolean(expires), time_column(time)});
  });
}

bool Store::forget(std::string_view node) {
  Database& db = database();
  bool known = false;
  db.write([&] {
    // The update locks its row.
    if (const auto row = db.first_row("UPDATE nodes SET expired = expired WHERE certname = $1 RETURNING id",
                                      {Value::string(node)})) {
      delete_node(db, row->front());
      known = true;
    }
    db.execute("DELETE FROM shared_values WHERE name = $1", {Value::string(ciphertexts_name(node))});
  });
  return known;
}

std::vector<NodeStatus> Store::nodes(bool with_inactive) {
  Database& db = database();
  // A store that has yet to be upgraded has no index of the troubled reports.
  const std::string_view troubled = up_to_date_ ? "latest_report_id IN (SELECT id FROM reports WHERE {troubled})"
                                                : "(SELECT {troubled} FROM reports WHERE id = n.latest_report_id)";
  const std::string sql = fmt::format(
      "SELECT certname, coalesce(catalog_environment, report_environment, facts_environment), latest_report_status, "
      "latest_report_noop_pending, facts_timestamp, catalog_timestamp, report_timestamp, last_seen, deactivated, "
      "expired, latest_report_hash, latest_report_corrective_change, cached_catalog_status, {} "
      "FROM nodes n WHERE {} ORDER BY certname",
      troubled, with_inactive ? "TRUE" : kActiveNode);
  std::vector<NodeStatus> all;
  db.each_row(in_dialect(db, sql), {}, [&](const Database::Row& row) {
    all.push_back({.name = row[0].string_or(),
                   .environment = row[1].string_or(),
                   .status = row[2].string_or(),
                   .report_hash = row[10].string_or(),
                   .noop_pending = row[3].truthy(),
                   .corrective = row[11].truthy(),
                   .fell_back = row[12] == "on_failure",
                   .logged_errors = column_boolean(row[13]),
                   .facts_time = column_time(row[4]),
                   .catalog_time = column_time(row[5]),
                   .report_time = column_time(row[6]),
                   .last_seen = column_time(row[7]),
                   .deactivated = column_time(row[8]),
                   .expired = column_time(row[9])});
  });
  return all;
}

std::vector<std::string> Store::node_names() {
  std::vector<std::string> names;
  database().each_row(fmt::format("SELECT certname FROM nodes n WHERE {} ORDER BY certname", kActiveNode), {},
                      [&](const Database::Row& row) { names.push_back(row[0].string_or()); });
  return names;
}

std::optional<std::string> Store::find_shared(std::string_view name) {
  const auto row = database().first_row("SELECT value FROM shared_values WHERE name = $1", {Value::string(name)});
  return row ? std::optional(row->front().string_or()) : std::nullopt;
}

void Store::update_shared(std::string_view name, FunctionRef<std::string(const std::optional<std::string>&)> change) {
  Database& db = database();
  db.write([&] {
    db.lock(kSharedValuesLock, false);
    const std::optional<std::string> before = find_shared(name);
    const std::string after = change(before);
    if (after == before) return;
    db.execute("INSERT INTO shared_values VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
               {Value::string(name), Value::string(after)});
  });
}

std::unique_ptr<Store> open_store(const Settings& settings, StoreAccess access) {
  if (has_puppetdb(settings)) return open_puppetdb_store(settings, access);
  return std::make_unique<Store>(settings.string("store"), access,
                                 access == StoreAccess::Write ? settings.string("node_name_value") : "");
}

bool store_exists(const Settings& settings) {
  return has_puppetdb(settings) || open_database(settings.string("store"), StoreAccess::Read) != nullptr;
}

Error missing_store(std::string_view location) {
  return Error("store-missing", "there is no store at {}", location)
      .note("one is made by the server, `facts upload`, `facts import` or `apply --storeconfigs`");
}

Error unknown_node(Store& store, std::string_view name) {
  const std::vector<std::string> names = strings_of(store.nodes(true), &NodeStatus::name);
  Error error("node-unknown", "the store knows no node named {}", name);
  // A host's name without its domain is too far from the whole for `suggest`.
  const std::string host = fmt::format("{}.", name);
  const std::string* whole = find_where(names, [&](const std::string& one) { return one.starts_with(host); });
  return whole != nullptr ? error.note(fmt::format("did you mean '{}'?", *whole)) : error.suggest(name, names);
}

}  // namespace bunraku
