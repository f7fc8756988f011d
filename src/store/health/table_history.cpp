// The history of runs, from our own tables.
//
// A row of `reports` is wide, so whatever covers the fleet reads only indexes: `troubled_reports` for the runs that
// failed, fell back on a cached catalog or logged errors, `reports_by_status` for the others, and `reports_by_node` for
// the order of a node's. The first is partial, and is used by any statement that has its condition, {troubled}.

#include <functional>
#include <unordered_map>

#include "store/health/run_history.h"
#include "store/rows.h"
#include "store/store.h"
#include "store/stored_reports.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku {
namespace health {
namespace {

/// Up to this many nodes, it is quicker to read each of their reports than the fleet's indexes.
constexpr size_t kFewNodes = 20;

constexpr std::string_view kInPeriod = "producer_timestamp >= $2 AND producer_timestamp < $3";
/// `coalesce` keeps the planners from `reports_by_status`, which would have them read the logs.
constexpr std::string_view kOnCachedCatalog =
    "(coalesce(status, '') IN ('changed', 'unchanged') AND coalesce(cached_catalog_status, '') = 'on_failure')";

/// `RunOutcome::state` for the runs that are not troubled.
constexpr std::pair<std::string_view, std::string_view> kUntroubledStates[] = {
    {"corrected", "status = 'changed' AND corrective_change IS TRUE"},
    {"changed", "status = 'changed' AND corrective_change IS NOT TRUE"},
    {"pending", "status = 'unchanged' AND noop_pending IS TRUE"},
    {"unchanged", "status = 'unchanged' AND noop_pending IS NOT TRUE"},
};

constexpr std::string_view kRunFields =
    "certname,hash,producer_timestamp,start_time,end_time,environment,status,noop,noop_pending,corrective_change,"
    "cached_catalog_status,configuration_version,code_id,job_id,producer";

std::string condition_for_state(std::string_view state) {
  if (is_trouble(state)) return fmt::format("{{troubled}} AND {}{}", state == "cached" ? "" : "NOT ", kOnCachedCatalog);
  const auto* plain = find_where(kUntroubledStates, [&](const auto& one) { return one.first == state; });
  return fmt::format("{} AND r.id NOT IN (SELECT id FROM reports WHERE {{troubled}} AND {})", plain->second, kInPeriod);
}

Value json_of_ids(std::span<const RunId> ids) {
  std::string list = "[";
  for (const RunId id : ids) list.append(list.size() == 1 ? "" : ",").append(std::to_string(id));
  return Value::string(list + "]");
}

std::string_view text_in_column(const Value& column) { return column.is_string() ? column.as_string() : ""; }

class TableHistory final : public RunHistory {
 public:
  explicit TableHistory(std::function<Database&()> database) : database_(std::move(database)) {}

  Value report(std::string_view hash) override {
    const Value found = report_with_hash(database_(), hash);
    if (found.is_undef()) return {};
    return Value::hash(Hash(found.as_hash()).set("state", Value::string(state_of_report(found))));
  }

  std::vector<RunMark> marks(const Scope& scope, const std::vector<std::string>& states,
                             std::optional<int64_t> limit) override {
    std::vector<RunMark> found;
    Database& db = database_();
    const auto wanted = [&](std::string_view state) { return states.empty() || contains(states, state); };
    const auto add = [&](RunMark mark) {
      if (wanted(mark.state)) found.push_back(std::move(mark));
    };
    if (scope.nodes && scope.nodes->size() <= kFewNodes) {
      each_mark(db, scope, by_node(db), "cached_catalog_status, {troubled}", states.empty() ? limit : std::nullopt,
                add);
      return found;
    }
    db.read([&] {
      found.clear();
      for (const std::string_view state : kRunStates) {
        const std::string_view troubled = is_trouble(state) ? "cached_catalog_status, TRUE" : "'', FALSE";
        if (wanted(state)) each_mark(db, scope, by_state(db, scope, state), troubled, limit, add);
      }
    });
    return found;
  }

  std::vector<RunId> latest_runs() override {
    std::vector<RunId> ids;
    database_().each_row("SELECT latest_report_id FROM nodes WHERE latest_report_id IS NOT NULL", {},
                         [&](const Database::Row& row) { ids.push_back(row[0].as_integer()); });
    return ids;
  }

  std::vector<RunMark> runs_before(std::span<const std::string> nodes, EpochMillis time, int64_t count) override {
    constexpr std::string_view kLatest = "AND producer_timestamp < $2 ORDER BY producer_timestamp DESC LIMIT $3";
    std::vector<RunMark> found;
    Database& db = database_();
    Array parameters{Value(), time_column(time), Value::integer(count)};
    const auto add = [&](const Database::Row& row) {
      found.push_back({.id = row[0].as_integer(), .node = row[1].string_or(), .time = column_time(row[2])});
    };
    if (!is_sqlite(db)) {
      parameters[0] =
          Value::string(to_json(array_from(nodes, [](const std::string& name) { return Value::string(name); })));
      db.each_row(fmt::format("SELECT r.id, certname, producer_timestamp FROM nodes n, LATERAL (SELECT id, "
                              "producer_timestamp FROM reports WHERE node_id = n.id {}) r WHERE certname IN {} "
                              "ORDER BY n.id, producer_timestamp DESC",
                              kLatest, json_strings(db)),
                  parameters, add);
      return found;
    }
    // SQLite has no LATERAL, and no round trips.
    const std::string sql = fmt::format(
        "SELECT id, $1, producer_timestamp FROM reports WHERE node_id = (SELECT id FROM nodes WHERE certname = $1) {}",
        kLatest);
    db.read([&] {
      found.clear();
      for (const std::string& node : nodes) {
        parameters[0] = Value::string(node);
        db.each_row(sql, parameters, add);
      }
    });
    return found;
  }

  std::vector<RunId> perhaps_failed(std::vector<RunId> runs) override {
    Database& db = database_();
    const Array ids{json_of_ids(runs)};
    runs.clear();
    db.each_row(fmt::format("SELECT id FROM reports WHERE id IN {} AND status || '' = 'failed'", json_integers(db)),
                ids, [&](const Database::Row& row) { runs.push_back(row[0].as_integer()); });
    return runs;
  }

  std::vector<Run> describe(std::span<const RunId> runs) override {
    if (runs.empty()) return {};
    Database& db = database_();
    const Array ids{json_of_ids(runs)};
    const std::vector<std::string_view> names = split(kRunFields, ",");
    std::unordered_map<RunId, Run> found;
    const std::string sql = fmt::format(
        "SELECT r.id, {}, {{troubled}} FROM reports r CROSS JOIN (SELECT id AS of_node, certname FROM nodes) n "
        "WHERE of_node = node_id AND r.id IN {}",
        kRunFields, json_integers(db));
    db.each_row(in_dialect(db, sql), ids, [&](const Database::Row& row) {
      Hash fields;
      for (const std::string_view name : names) fields.set(name, row[fields.size() + 1]);
      const RunId id = row[0].as_integer();
      (found[id] = run_in_report(Value::hash(std::move(fields)), column_boolean(row.back()))).id = id;
    });
    db.each_row(fmt::format("SELECT report_id, status, count(*) FROM events WHERE report_id IN {} GROUP BY 1, 2",
                            json_integers(db)),
                ids, [&](const Database::Row& row) {
                  Run* run = find_value(found, row[0].as_integer());
                  if (run != nullptr) run->count_events(text_in_column(row[1]), row[2].as_integer());
                });
    return vector_of<Run>(found, [](const auto& entry) { return entry.second; });
  }

  void each_event(std::span<const RunId> runs, EventKind kind, FunctionRef<void(const Incident&)> visit) override {
    if (runs.empty()) return;
    Database& db = database_();
    // The conditions hide `status` from `events_by_status`, which has the events of all time.
    const std::string sql = fmt::format(
        "SELECT report_id, resource_type, resource_title, property, message, file, line, containing_class FROM events "
        "WHERE report_id IN {} AND status || '' = '{}'{} ORDER BY report_id, position",
        json_integers(db), status_of(kind), kind == EventKind::Correction ? " AND corrective_change IS TRUE" : "");
    db.each_row(sql, {json_of_ids(runs)}, [&](const Database::Row& row) {
      visit({row[0].as_integer(), text_in_column(row[1]), text_in_column(row[2]), text_in_column(row[3]),
             text_in_column(row[4]), text_in_column(row[5]), row[6].is_integer() ? row[6].as_integer() : 0,
             text_in_column(row[7])});
    });
  }

  void each_error(std::span<const RunId> runs, FunctionRef<void(const Incident&)> visit) override {
    if (runs.empty()) return;
    Database& db = database_();
    const std::string sql =
        fmt::format("SELECT id, {{error lines}} FROM reports WHERE id IN {} AND {{logs errors}}", json_integers(db));
    db.each_row(in_dialect(db, sql), {json_of_ids(runs)}, [&](const Database::Row& row) {
      each_error_in_logs(row[0].as_integer(), column_json(row[1]).array_or_empty(), visit);
    });
  }

 private:
  /// The condition may use `$1`, the nodes' names. `troubled` gives `cached_catalog_status` and {troubled}.
  static void each_mark(Database& db, const Scope& scope, std::string_view tables_and_condition,
                        std::string_view troubled, std::optional<int64_t> limit, FunctionRef<void(RunMark)> visit) {
    const std::string sql = fmt::format(
        "SELECT r.id, certname, producer_timestamp, status, noop_pending, corrective_change, {} FROM {} AND {}{}",
        troubled, tables_and_condition, kInPeriod,
        limit ? fmt::format(" ORDER BY producer_timestamp DESC LIMIT {}", *limit) : "");
    const Array parameters{Value::string(scope.nodes ? to_json(Value::strings(*scope.nodes)) : ""),
                           time_column(scope.period.since), time_column(scope.period.until)};
    db.each_row(in_dialect(db, sql), parameters, [&](const Database::Row& row) {
      const RunOutcome outcome{text_in_column(row[3]), column_boolean(row[4]), column_boolean(row[5]),
                               row[6] == "on_failure", column_boolean(row[7])};
      visit({row[0].as_integer(), row[1].string_or(), column_time(row[2]), outcome.state(), outcome.fell_back,
             outcome.corrective});
    });
  }

  // SQLite keeps the order of a CROSS JOIN, `+ 0` keeps PostgreSQL from `reports_by_node`, and IS TRUE makes it hash
  // the list.
  static std::string by_node(Database& db) {
    return fmt::format(
        "(SELECT id AS of_node, certname FROM nodes) n CROSS JOIN reports r WHERE r.node_id = of_node AND certname IN "
        "{}",
        json_strings(db));
  }

  static std::string by_state(Database& db, const Scope& scope, std::string_view state) {
    const std::string nodes =
        scope.nodes
            ? fmt::format("(r.node_id IN (SELECT id FROM nodes WHERE certname IN {})) IS TRUE", json_strings(db))
            : "active AND $1 = ''";
    return fmt::format(
        "reports r CROSS JOIN (SELECT id AS of_node, certname, {} AS active FROM nodes n) n "
        "WHERE {} AND of_node = r.node_id + 0 AND {}",
        kActiveNode, nodes, condition_for_state(state));
  }

  void fill_counts(const Scope& scope, EpochMillis step, std::vector<RunCounts>& steps) override {
    if (scope.nodes) return RunHistory::fill_counts(scope, step, steps);
    Database& db = database_();
    db.read([&] {
      for (RunCounts& counts : steps) {
        counts.by_state = {};
        count_step(db, {time_column(counts.start), time_column(std::min(counts.start + step, scope.period.until))},
                   counts);
      }
    });
  }

  /// A statement for each step needs no sorting, which would take ten times as long as the counting.
  static void count_step(Database& db, const Array& ends, RunCounts& counts) {
    constexpr std::string_view kInStep = "producer_timestamp >= $1 AND producer_timestamp < $2";
    constexpr std::pair<std::string_view, std::string_view> kSplits[] = {{"changed", "corrective_change"},
                                                                         {"unchanged", "noop_pending"}};
    for (const auto& [status, flag] : kSplits) {
      const Database::Row row =
          db.rows(fmt::format("SELECT count(*), count(*) FILTER (WHERE {}) FROM reports WHERE status = '{}' AND {}",
                              flag, status, kInStep),
                  ends)
              .at(0);
      counts.of(status) = row[0].as_integer() - row[1].as_integer();
      counts.of(RunOutcome{.status = status, .noop_pending = true, .corrective = true}.state()) = row[1].as_integer();
    }
    const std::string troubled = fmt::format(
        "SELECT status, noop_pending, corrective_change, cached_catalog_status, count(*) FROM reports "
        "WHERE {{troubled}} AND {} GROUP BY status, noop_pending, corrective_change, cached_catalog_status",
        kInStep);
    db.each_row(in_dialect(db, troubled), ends, [&](const Database::Row& row) {
      RunOutcome outcome{text_in_column(row[0]), column_boolean(row[1]), column_boolean(row[2])};
      if (outcome.state() != "failed") counts.of(outcome.state()) -= row[4].as_integer();
      outcome.fell_back = row[3] == "on_failure";
      outcome.logged_errors = true;
      counts.of(outcome.state()) += row[4].as_integer();
    });
  }

  std::function<Database&()> database_;
};

}  // namespace
}  // namespace health

std::unique_ptr<health::RunHistory> Store::history() {
  return std::make_unique<health::TableHistory>([this]() -> Database& { return database(); });
}

}  // namespace bunraku
