#include "store/uptime.h"

#include <algorithm>
#include <array>

#include "store/rows.h"
#include "support/error.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku {
namespace {

constexpr int64_t kUptimeFormat = 1;
// Names among the store's shared values.
constexpr std::string_view kUptimeName = "uptime";
constexpr std::string_view kLastMarkName = "uptime_marked_at";

/// In milliseconds. A longer gap between runs may be an outage or a jump of the clock. Daily runs are within it, but
/// no single gap uses up a node's whole `node_ttl`.
int64_t longest_pause(const Retention& retention) {
  constexpr int64_t kLeastSeconds = 300;
  constexpr int64_t kMostSeconds = int64_t{25} * 3600;
  return 1000 *
         (retention.node_ttl > 0 ? std::clamp(retention.node_ttl / 2, kLeastSeconds, kMostSeconds) : kMostSeconds);
}

int64_t newest_report(Database& database) {
  return single_integer(database, "SELECT coalesce(max(id), 0) FROM reports");
}

/// Reports show when there were runs that left no mark.
void add_reported_runs(UptimeLog& log, Database& database, const Retention& retention, EpochMillis now) {
  if (log.empty()) {
    const Database::Row first =
        database.rows("SELECT (SELECT min(last_seen) FROM nodes), (SELECT min(producer_timestamp) FROM reports)").at(0);
    EpochMillis start = now;
    for (const Value& time : first) start = time.is_undef() ? start : std::min(start, column_time(time));
    log.add({.time = start});
  }
  const EpochMillis step = longest_pause(retention) / 25;
  while (const auto report =
             database.first_row("SELECT producer_timestamp, id FROM reports WHERE producer_timestamp > $1 "
                                "AND producer_timestamp < $2 ORDER BY producer_timestamp LIMIT 1",
                                {time_column(log.last().time + step), time_column(now)})) {
    log.add_run(column_time(report->at(0)), report->at(1).as_integer(), retention);
  }
}

/// A limit that is shorter than the pause since the last run needs a mark within that pause.
void mark_short_limits(UptimeLog& log, Database& database, const Retention& retention, EpochMillis now) {
  if (now - log.last().time > longest_pause(retention)) return;
  std::array limits{retention.report_ttl, retention.node_ttl, retention.node_purge_ttl};
  std::sort(limits.rbegin(), limits.rend());
  for (const int64_t seconds : limits) {
    if (seconds <= 0 || seconds > (now - log.last().time) / 1000) continue;
    const EpochMillis time = now - (seconds * 1000);
    const auto report = database.first_row(
        "SELECT id FROM reports WHERE producer_timestamp < $1 ORDER BY producer_timestamp DESC LIMIT 1",
        {time_column(time)});
    log.add_run(time, report ? report->front().as_integer() : 0, retention);
  }
}

}  // namespace

UptimeLog UptimeLog::parse(std::string_view json) {
  UptimeLog log;
  if (json.empty()) return log;
  const Value data = parse_json(json, "the store's record of uptime");
  if (data.get("format") != Value::integer(kUptimeFormat)) {
    throw Error("store-too-new", "the store's record of uptime is from a later release");
  }
  const Value marks = data.get("marks");
  for (const Value& mark : marks.as_array()) {
    const Array& numbers = mark.as_array();
    log.marks_.push_back({numbers.at(0).as_integer(), numbers.at(1).as_integer(), numbers.at(2).as_integer()});
  }
  return log;
}

std::string UptimeLog::serialize() const {
  const Value marks = array_from(marks_, [](const Mark& mark) {
    return Value::array({Value::integer(mark.uptime), Value::integer(mark.time), Value::integer(mark.last_report)});
  });
  return to_json(Value::hash({{"format", Value::integer(kUptimeFormat)}, {"marks", marks}}));
}

void UptimeLog::add(const Mark& mark) {
  constexpr int64_t kPrecision = 34;
  marks_.push_back(mark);
  std::vector<Mark> kept;
  for (size_t i = 0; i < marks_.size(); ++i) {
    const bool needed = i == 0 || i + 1 == marks_.size() ||
                        marks_[i + 1].uptime - kept.back().uptime > (mark.uptime - marks_[i + 1].uptime) / kPrecision;
    if (needed) {
      kept.push_back(marks_[i]);
    } else {
      kept.back().time = std::min(kept.back().time, marks_[i].time);
      kept.back().last_report = std::min(kept.back().last_report, marks_[i].last_report);
    }
  }
  marks_ = std::move(kept);
}

void UptimeLog::add_run(EpochMillis time, int64_t last_report, const Retention& retention) {
  const int64_t pause = time - last().time;
  const bool counts = !empty() && pause > 0 && pause <= longest_pause(retention);
  add({.uptime = last().uptime + (counts ? pause : 0), .time = time, .last_report = last_report});
}

// The clock may have gone back and forth, so only what is earlier than every mark of the span is surely older.
std::optional<UptimeLog::Cutoff> UptimeLog::cutoff(int64_t seconds) const {
  if (seconds <= 0) return std::nullopt;
  Cutoff cutoff{.time = last().time, .last_report = last().last_report, .latest_time = last().time};
  for (size_t i = marks_.size(); i-- > 0;) {
    const Mark& mark = marks_[i];
    cutoff.time = std::min(cutoff.time, mark.time);
    cutoff.last_report = std::min(cutoff.last_report, mark.last_report);
    cutoff.latest_time = std::max(cutoff.latest_time, mark.time);
    if ((last().uptime - mark.uptime) / 1000 >= seconds) return cutoff;
  }
  return std::nullopt;
}

UptimeLog read_uptime(Store& store) { return UptimeLog::parse(store.find_shared(kUptimeName).value_or("")); }

UptimeLog Store::update_uptime(FunctionRef<void(UptimeLog&, Database&)> change) {
  Database& db = database();
  UptimeLog log;
  db.write([&] {
    update_shared(kUptimeName, [&](const std::optional<std::string>& stored) {
      log = UptimeLog::parse(stored.value_or(""));
      change(log, db);
      return log.serialize();
    });
    update_shared(kLastMarkName, [&](const auto& /*stored*/) { return iso_time(log.last().time); });
  });
  return log;
}

UptimeLog Store::uptime_for_sweep(const Retention& retention, EpochMillis now) {
  const bool served = has_server();
  if (UptimeLog log = read_uptime(*this); served && !log.empty()) return log;
  return update_uptime([&](UptimeLog& log, Database& database) {
    if (!served || log.empty()) add_reported_runs(log, database, retention, now);
    if (served) return;
    mark_short_limits(log, database, retention, now);
    log.add_run(now, newest_report(database), retention);
  });
}

int64_t Store::mark_uptime(const Retention& retention, EpochMillis now, int64_t least) {
  const UptimeLog updated = update_uptime([&](UptimeLog& log, Database& database) {
    if (log.empty()) add_reported_runs(log, database, retention, now);
    log.add({.uptime = std::max(log.last().uptime, least), .time = now, .last_report = newest_report(database)});
  });
  return updated.last().uptime;
}

double Heartbeat::period(const Retention& retention) {
  return std::clamp(static_cast<double>(retention.sweep_interval()) / 10, 1.0, 60.0);
}

void Heartbeat::beat(Store& store, const Retention& retention, EpochMillis now, double monotonic) {
  constexpr double kMostDelay = 60;
  const std::optional<Beat> before = std::exchange(last_, std::nullopt);
  const bool unbroken = before && monotonic - before->monotonic <= period(retention) + kMostDelay;
  const int64_t own = unbroken ? before->uptime + static_cast<int64_t>((monotonic - before->monotonic) * 1000) : 0;
  last_ = {.uptime = store.mark_uptime(retention, now, own), .monotonic = monotonic};
}

std::string stamp_for_aging(std::string_view parameter) {
  return fmt::format("coalesce((SELECT value FROM shared_values WHERE name = '{1}' AND value > {0}), {0})", parameter,
                     kLastMarkName);
}

}  // namespace bunraku
