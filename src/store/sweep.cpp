// The part of SqlStore that forgets.

#include <fmt/core.h>

#include <algorithm>

#include "store/rows.h"
#include "store/sql_store.h"

namespace bunraku {
namespace {

/// Nothing if `seconds` means for ever, or reaches back beyond 1970.
std::optional<Value> sweep_cutoff(StoreTime now, int64_t seconds) {
  if (seconds <= 0 || seconds > now / 1000) return std::nullopt;
  return time_column(now - (seconds * 1000));
}

/// Runs a statement that returns what it changes, a transaction at a time, until it changes nothing.
int64_t repeat_until_done(Database& database, std::string_view sql, const Array& parameters) {
  for (int64_t total = 0;;) {
    size_t changed = 0;
    database.write([&] { changed = database.rows(sql, parameters).size(); });
    if (changed == 0) return total;
    total += static_cast<int64_t>(changed);
  }
}

// The outer test is repeated in these because PostgreSQL makes it again for a row that another has changed meanwhile.
int64_t expire_nodes(Database& database, const Value& cutoff, StoreTime now) {
  const std::string silent = "deactivated IS NULL AND expired IS NULL AND last_seen < $1";
  return repeat_until_done(
      database,
      fmt::format(
          "UPDATE nodes SET expired = $2 WHERE {0} AND id IN (SELECT id FROM nodes WHERE {0} LIMIT 1000) RETURNING id",
          silent),
      {cutoff, time_column(now)});
}

int64_t purge_nodes(Database& database, const Value& cutoff) {
  const std::string gone = "(deactivated < $1 OR expired < $1)";
  return repeat_until_done(
      database,
      fmt::format("DELETE FROM nodes WHERE {0} AND id IN (SELECT id FROM nodes WHERE {0} LIMIT 10) RETURNING id", gone),
      {cutoff});
}

int64_t drop_reports(Database& database, const Value& cutoff) {
  return repeat_until_done(database,
                           "DELETE FROM reports WHERE id IN (SELECT r.id FROM reports r CROSS JOIN nodes n "
                           "WHERE n.id = r.node_id AND r.producer_timestamp < $1 AND r.id <> n.latest_report_id "
                           "LIMIT 500) RETURNING id",
                           {cutoff});
}

int64_t drop_unused_resources(Database& database) {
  int64_t total = 0;
  for (Value after = Value::integer(0);;) {
    const Value last =
        database
            .rows("SELECT max(id) FROM (SELECT id FROM resources WHERE id > $1 ORDER BY id LIMIT 5000) page", {after})
            .at(0)[0];
    if (last.is_undef()) return total;
    size_t dropped = 0;
    database.write([&] {
      database.lock(kResourcesLock, false);
      dropped = database
                    .rows(
                        "DELETE FROM resources WHERE id > $1 AND id <= $2 AND NOT EXISTS "
                        "(SELECT 1 FROM catalog_resources c WHERE c.resource_id = resources.id) RETURNING id",
                        {after, last})
                    .size();
    });
    total += static_cast<int64_t>(dropped);
    after = last;
  }
}

}  // namespace

SweepCounts SqlStore::sweep(const Retention& retention, StoreTime now) {
  Database& db = database();
  // One machine whose clock is ahead must not expire all the others.
  if (!is_sqlite(db)) now = std::min(now, single_integer(db, "SELECT (extract(epoch FROM now()) * 1000)::bigint"));
  SweepCounts counts;
  if (const auto cutoff = sweep_cutoff(now, retention.node_ttl)) counts.expired_nodes = expire_nodes(db, *cutoff, now);
  if (const auto cutoff = sweep_cutoff(now, retention.node_purge_ttl)) counts.purged_nodes = purge_nodes(db, *cutoff);
  if (const auto cutoff = sweep_cutoff(now, retention.report_ttl)) counts.reports = drop_reports(db, *cutoff);
  counts.resources = drop_unused_resources(db);
  return counts;
}

std::optional<SweepCounts> sweep_if_due(Store& store, const Retention& retention, StoreTime now) {
  constexpr StoreTime kSweepInterval = 3'600'000;
  constexpr std::string_view kName = "last_sweep";
  const auto is_due = [&](const std::optional<std::string>& last) {
    const StoreTime then = parse_store_time(last.value_or("")).value_or(0);
    return now - then >= kSweepInterval || then - now >= kSweepInterval;
  };
  bool due = is_due(store.find_shared(kName));
  if (!due) return std::nullopt;
  store.update_shared(kName, [&](const std::optional<std::string>& last) {
    due = is_due(last);
    return due ? format_store_time(now) : last.value_or("");
  });
  return due ? std::optional(store.sweep(retention, now)) : std::nullopt;
}

}  // namespace bunraku
