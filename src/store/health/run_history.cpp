#include "store/health/run_history.h"

#include <algorithm>

#include "store/rows.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::health {
namespace {

constexpr std::string_view kErrorLevels[] = {"err", "alert", "emerg", "crit"};

bool is_error_line(const Value& line) { return contains(kErrorLevels, line.get("level").string_or()); }

}  // namespace

std::string_view status_of(EventKind kind) {
  constexpr std::string_view kStatuses[] = {"failure", "success", "success", "noop", "skipped"};
  return kStatuses[static_cast<size_t>(kind)];
}

void Run::count_events(std::string_view status, int64_t count) {
  if (status == "success") changes += count;
  if (status == "failure") failures += count;
  if (status == "noop") pending += count;
  if (status == "skipped") skips += count;
}

Hash Run::to_data() const {
  return {{"certname", Value::string(node)},
          {"hash", Value::string(hash)},
          {"state", Value::string(state)},
          {"producer_timestamp", time_column(time)},
          {"start_time", time_column(start)},
          {"end_time", time_column(end)},
          {"environment", Value::string_or_undef(environment)},
          {"noop", Value::boolean(noop)},
          {"cached_catalog", Value::boolean(fell_back)},
          {"configuration_version", Value::string_or_undef(configuration_version)},
          {"code_id", Value::string_or_undef(code_id)},
          {"job_id", Value::string_or_undef(job_id)},
          {"successes", Value::integer(changes)},
          {"failures", Value::integer(failures)},
          {"noops", Value::integer(pending)},
          {"skips", Value::integer(skips)}};
}

int64_t& RunCounts::of(std::string_view state) {
  return by_state.at(static_cast<size_t>(std::ranges::find(kRunStates, state) - std::begin(kRunStates)));
}

std::vector<RunCounts> RunHistory::count_runs(const Scope& scope, EpochMillis step) {
  constexpr int64_t kMostSteps = 1000;
  const auto [since, until] = scope.period;
  if (step < 1 || (until - since - 1) / step >= kMostSteps) {
    throw Error("selector-malformed", "runs are counted in at most {} steps", kMostSteps);
  }
  std::vector<RunCounts> steps;
  for (EpochMillis start = since; start < until; start += step) steps.push_back({start});
  fill_counts(scope, step, steps);
  return steps;
}

void RunHistory::fill_counts(const Scope& scope, EpochMillis step, std::vector<RunCounts>& steps) {
  for (const RunMark& mark : marks(scope, {})) {
    if (!scope.period.has(mark.time)) continue;
    ++steps.at(static_cast<size_t>((mark.time - scope.period.since) / step)).of(mark.state);
  }
}

std::vector<Run> RunHistory::runs(const Scope& scope, const std::vector<std::string>& states, int64_t limit) {
  if (limit < 1) return {};
  const auto latest_first = [](const auto& run) { return std::pair(-run.time, -run.id); };
  std::vector<RunMark> found = marks(scope, states, limit);
  std::ranges::sort(found, {}, latest_first);
  found.resize(std::min(found.size(), static_cast<size_t>(limit)));
  std::vector<Run> described = describe(vector_of<RunId>(found, &RunMark::id));
  std::ranges::sort(described, {}, latest_first);
  return described;
}

Run run_in_report(const Value& report, bool logged_errors) {
  const auto text = [&](std::string_view field) { return report.get(field).string_or(); };
  const std::string status = text("status");
  const RunOutcome outcome{
      .status = status,
      .noop_pending = report.get("noop_pending").truthy(),
      .corrective = report.get("corrective_change").truthy(),
      .fell_back = report.get("cached_catalog_status") == "on_failure",
      .logged_errors = logged_errors || std::ranges::any_of(report.get("logs").array_or_empty(), is_error_line)};
  return {.node = text("certname"),
          .hash = text("hash"),
          .state = outcome.state(),
          .time = column_time(report.get("producer_timestamp")),
          .start = column_time(report.get("start_time")),
          .end = column_time(report.get("end_time")),
          .environment = text("environment"),
          .reported_failure = status == "failed",
          .noop = report.get("noop").truthy(),
          .fell_back = outcome.fell_back,
          .configuration_version = text("configuration_version"),
          .code_id = text("code_id"),
          .job_id = text("job_id"),
          .producer = text("producer")};
}

void each_error_in_logs(RunId run, const Array& logs, FunctionRef<void(const Incident&)> visit) {
  for (const Value& line : logs) {
    if (!is_error_line(line)) continue;
    const Value number = line.get("line");
    visit({.run = run,
           .title = line.get("source").string_or(),
           .message = line.get("message").string_or(),
           .file = line.get("file").string_or(),
           .line = number.is_integer() ? number.as_integer() : 0});
  }
}

std::string_view state_of_report(const Value& report) { return run_in_report(report).state; }

}  // namespace bunraku::health
