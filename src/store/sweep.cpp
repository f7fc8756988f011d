// The part of Store that forgets.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "environment/settings.h"
#include "store/fact_index.h"
#include "store/health/code_versions.h"
#include "store/rows.h"
#include "store/store.h"
#include "store/stored_secrets.h"
#include "store/uptime.h"
#include "support/log.h"

namespace bunraku {
namespace {

/// SQLite has no queue for its one lock, so a sweep that never paused would keep other writers out.
void let_others_write(const Database& database) {
  constexpr std::chrono::milliseconds kPause{10};
  if (is_sqlite(database)) std::this_thread::sleep_for(kPause);
}

/// Runs a statement that returns what it changes, a transaction at a time, until it changes nothing. Each row is given
/// to `finish` within its transaction, and to `visit` after it.
int64_t repeat_until_done(Database& database, std::string_view sql, const Array& parameters,
                          FunctionRef<void(const Database::Row&)> visit,
                          void (*finish)(Database&, const Value& id) = nullptr) {
  for (int64_t total = 0;; let_others_write(database)) {
    std::vector<Database::Row> changed;
    database.write([&] {
      changed = database.rows(sql, parameters);
      if (finish == nullptr) return;
      for (const Database::Row& row : changed) finish(database, row.back());
    });
    if (changed.empty()) return total;
    for (const Database::Row& row : changed) visit(row);
    total += static_cast<int64_t>(changed.size());
  }
}

/// A stamp from a clock that was far ahead would not grow old until the real time had caught up. It starts afresh.
void reset_future_stamps(Database& database, std::string_view column, const UptimeLog::Cutoff& cutoff,
                         EpochMillis now) {
  database.change(fmt::format("UPDATE nodes SET {0} = {1} WHERE {0} > $1", column, stamp_for_aging("$2")),
                  {time_column(cutoff.horizon()), time_column(now)});
}

// The outer test is repeated in these because PostgreSQL makes it again for a row that another has changed meanwhile.
int64_t expire_nodes(Database& database, const UptimeLog::Cutoff& cutoff, EpochMillis now) {
  reset_future_stamps(database, "last_seen", cutoff, now);
  const std::string sql = fmt::format(
      "UPDATE nodes SET expired = {1} WHERE {0} AND id IN (SELECT id FROM nodes WHERE {0} LIMIT 1000) "
      "RETURNING certname, last_seen",
      "deactivated IS NULL AND expired IS NULL AND last_seen < $1 AND expires_facts IS NOT FALSE",
      stamp_for_aging("$2"));
  return repeat_until_done(database, sql, {time_column(cutoff.time), time_column(now)}, [](const Database::Row& node) {
    log::notice(fmt::format("Expired the node {}, which has sent nothing since {} (node_ttl)", node[0].string_or(),
                            node[1].string_or()));
  });
}

int64_t purge_nodes(Database& database, const UptimeLog::Cutoff& cutoff, EpochMillis now) {
  for (const std::string_view column : {"deactivated", "expired"}) reset_future_stamps(database, column, cutoff, now);
  constexpr std::string_view kGone = "(deactivated < $1 OR expired < $1)";
  database.change(fmt::format("DELETE FROM shared_values WHERE name IN (SELECT '{}' || certname FROM nodes WHERE {})",
                              kCiphertextsPrefix, kGone),
                  {time_column(cutoff.time)});
  const std::string sql = fmt::format(
      "UPDATE nodes SET expired = expired WHERE {0} AND id IN (SELECT id FROM nodes WHERE {0} LIMIT 10) "
      "RETURNING certname, id",
      kGone);
  const auto tell = [](const Database::Row& node) {
    log::notice(fmt::format("Deleted the inactive node {} from the store (node_purge_ttl)", node[0].string_or()));
  };
  return repeat_until_done(database, sql, {time_column(cutoff.time)}, tell, delete_node);
}

int64_t drop_reports(Database& database, const UptimeLog::Cutoff& cutoff) {
  return repeat_until_done(database,
                           "DELETE FROM reports WHERE id IN (SELECT r.id FROM reports r CROSS JOIN nodes n "
                           "WHERE n.id = r.node_id AND r.id <= $1 AND r.id <> n.latest_report_id "
                           "LIMIT 500) RETURNING id",
                           {Value::integer(cutoff.last_report)}, [](const Database::Row&) {});
}

int64_t drop_unused_resources(Database& database) {
  constexpr std::string_view kDrop =
      "DELETE FROM resources WHERE id > $1 AND id <= $2 AND NOT EXISTS "
      "(SELECT 1 FROM catalog_resources c WHERE c.resource_id = resources.id) RETURNING id";
  for (int64_t total = 0, after = 0;;) {
    const int64_t last = single_integer(
        database,
        "SELECT coalesce(max(id), 0) FROM (SELECT id FROM resources WHERE id > $1 ORDER BY id LIMIT 5000) page",
        {Value::integer(after)});
    if (last == 0) return total;
    if (after > 0) let_others_write(database);
    int64_t dropped = 0;
    database.write([&] {
      database.lock(kResourcesLock, false);
      dropped = std::ssize(database.rows(kDrop, {Value::integer(after), Value::integer(last)}));
    });
    total += dropped;
    after = last;
  }
}

/// `column` is that of `reports`, and ends the names of two of `nodes`. Gives the names that it has dropped.
std::vector<std::string> drop_unused_names(Database& database, std::string_view table, std::string_view column) {
  // Each masterless node is a producer, so no table may be read once for each name.
  const std::string not_of_nodes = fmt::format(
      "SELECT name FROM {0} EXCEPT SELECT facts_{1} FROM nodes EXCEPT SELECT catalog_{1} FROM nodes", table, column);
  std::vector<std::string> dropped;
  if (!database.first_row(not_of_nodes)) return dropped;
  const std::string drop = fmt::format(
      "DELETE FROM {0} WHERE name = $1 AND NOT EXISTS (SELECT 1 FROM nodes WHERE facts_{1} = $1 OR catalog_{1} = $1) "
      "RETURNING name",
      table, column);
  // Reading every report takes long, and no writer should wait for that.
  for (const Database::Row& name :
       database.rows(fmt::format("{} EXCEPT SELECT {} FROM reports", not_of_nodes, column))) {
    if (!database.change(drop, name).empty()) dropped.push_back(name.front().string_or());
  }
  return dropped;
}

}  // namespace

SweepCounts Store::sweep(const Retention& retention, EpochMillis now) {
  Database& db = database();
  // The machines that share a database may disagree about the time.
  if (!is_sqlite(db)) now = single_integer(db, "SELECT (extract(epoch FROM now()) * 1000)::bigint");
  const UptimeLog uptime = uptime_for_sweep(retention, now);
  SweepCounts counts;
  if (const auto cutoff = uptime.cutoff(retention.node_ttl)) counts.expired_nodes = expire_nodes(db, *cutoff, now);
  if (const auto cutoff = uptime.cutoff(retention.node_purge_ttl)) counts.purged_nodes = purge_nodes(db, *cutoff, now);
  if (const auto cutoff = uptime.cutoff(retention.report_ttl)) counts.reports = drop_reports(db, *cutoff);
  counts.resources = drop_unused_resources(db);
  const std::vector<std::string> environments = drop_unused_names(db, "environments", "environment");
  health::drop_code_versions(db, environments, drop_unused_names(db, "producers", "producer"));
  return counts;
}

Retention Retention::from(const Settings& settings) {
  return {.report_ttl = settings.integer("report_ttl"),
          .node_ttl = settings.integer("node_ttl"),
          .node_purge_ttl = settings.integer("node_purge_ttl")};
}

int64_t Retention::sweep_interval() const {
  int64_t interval = 3600;
  for (const int64_t limit : {report_ttl, node_ttl, node_purge_ttl}) {
    if (limit > 0) interval = std::clamp<int64_t>(limit / 4, 1, interval);
  }
  return interval;
}

std::optional<SweepCounts> sweep_if_due(Store& store, const Retention& retention, EpochMillis now) {
  constexpr std::string_view kName = "last_sweep";
  const auto is_due = [&](const std::optional<std::string>& last) {
    const EpochMillis then = parse_iso_time(last.value_or("")).value_or(0);
    return std::abs(now - then) / 1000 >= retention.sweep_interval();
  };
  bool due = is_due(store.find_shared(kName));
  if (!due) return std::nullopt;
  store.update_shared(kName, [&](const std::optional<std::string>& last) {
    due = is_due(last);
    return due ? iso_time(now) : last.value_or("");
  });
  return due ? std::optional(store.sweep(retention, now)) : std::nullopt;
}

}  // namespace bunraku
