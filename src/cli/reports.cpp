#include "cli/findings_text.h"
#include "cli/node_selectors.h"
#include "cli/node_text.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/printable.h"
#include "support/ranges.h"
#include "support/table.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::cli {
namespace {

constexpr auto kReportsFlags = with_node_selectors(
    {
        {"failed", "", "Group the runs that failed, or fell back on a cached catalog, by their causes"},
        {"recurring", "", "Show the resources that change on every run"},
        {"corrective", "", "Show the changes that undid drift"},
        {"report", "HASH", "Show this one report"},
        {"limit", "COUNT", "Show this many: without it, 10 of a node's runs, 50 of several nodes', or 20 groups", 'n'},
        {"all", "", "Show every run or group, and cut no message or list of nodes"},
        {"logs", "", "Show each run's whole log, and not only its events, warnings and errors"},
        {"json", "", "Print JSON; a node's reports have their logs and metrics"},
    },
    {
        {"status", "STATE", "Only runs in such a state, such as failed or changed; commas give several"},
        {"not-status", "STATE", "Leave out runs in such a state"},
        {"since", "TIME", "Only runs since then, such as 12h, 22:00 or 2026-01-31; for groups, 24h without it"},
        {"until", "TIME", "Only runs before then"},
    });

struct FindingsFlag {
  std::string_view flag;
  health::Findings (*find)(Store&, const health::Scope&, size_t);
  FindingsWording wording;
};

constexpr FindingsFlag kFindingsFlags[] = {
    {"failed", health::find_failures, {"No run failed", "failed", "cause", "still failing", "no longer"}},
    {"recurring",
     health::find_recurring_changes,
     {"Nothing changes on every run", "", "change", "still changing", "no longer"}},
    {"corrective",
     health::find_corrective_changes,
     {"No run corrected anything", "corrected drift", "change", "corrected in the last run", "corrected earlier"}},
};

std::string report_field(const Value& object, std::string_view name) {
  return printable_lines(display(object.as_hash().get(name)), "      ");
}

/// Why it has its state, where no event says so.
std::string_view remark_on_run(const health::Run& run) {
  if (run.fell_back) return " (on its cached catalog)";
  return run.state == "failed" && !run.reported_failure ? " (logged errors)" : "";
}

std::string report_heading(const Value& report) {
  const health::Run run = health::run_in_report(report);
  return fmt::format("{} UTC ({})  {}{}{}  in {}, {:.2f} seconds\n",
                     replace_all(iso_time(run.start).substr(0, 19), "T", " "), time_ago(run.start, epoch_millis()),
                     in_status_color(run.state, run.state), run.noop ? " (noop)" : "", remark_on_run(run),
                     report_field(report, "environment"),
                     static_cast<double>(std::max(run.end, run.start) - run.start) / 1000);
}

std::string report_event_line(const Value& event) {
  const std::string status = report_field(event, "status");
  const std::string property = report_field(event, "property");
  const std::string message = report_field(event, "message");
  return fmt::format("  {} {}[{}]{}{}\n",
                     in_status_color(status, fmt::format("{:8}", status == "success" ? "changed" : status)),
                     report_field(event, "resource_type"), report_field(event, "resource_title"),
                     property.empty() ? "" : "/" + property, message.empty() ? "" : ": " + message);
}

std::string report_text(const Value& report, bool whole_log) {
  std::string text = report_heading(report);
  for (const Value& event : report.get("resource_events").array_or_empty()) text += report_event_line(event);
  for (const Value& line : report.get("logs").array_or_empty()) {
    const std::string level = report_field(line, "level");
    const std::string source = report_field(line, "source");
    // What a resource logs is told by its events.
    const bool notable = log::parse_level(level) >= log::Level::Warning && !source.starts_with('/');
    if (!notable && !whole_log) continue;
    text += fmt::format("  {:8} {}{}\n", level, source == "Puppet" ? "" : source + ": ", report_field(line, "message"));
  }
  return text;
}

int64_t count_wanted(const Invocation& invocation, int64_t usual) {
  const std::optional<std::string> given = invocation.value("limit");
  if (!given) return invocation.has("all") ? INT32_MAX : usual;
  const int64_t limit = ruby_integer(*given, 10).value_or(0);
  if (limit < 1) throw invocation.usage_error("--limit takes a number above 0");
  return limit;
}

void require_known_node(Store& store, const std::string& node) {
  if (!contains(strings_of(store.nodes(true), &NodeStatus::name), node)) throw unknown_node(store, node);
}

void print_reports(const Invocation& invocation, std::vector<Value> reports) {
  if (!invocation.has("json")) {
    for (const Value& report : reports) print(report_text(report, invocation.has("logs")));
    return;
  }
  for (Value& report : reports)
    report = Value::hash(Hash(report.as_hash()).set("state", Value::string(health::state_of_report(report))));
  print_line(to_json(Value::array(std::move(reports))));
}

void print_report_with_hash(const Invocation& invocation, Store& store, const std::string& hash) {
  const Value report = store.history()->report(hash);
  if (report.is_undef()) throw Error("report-unknown", "the store has no report with the hash {}", hash);
  if (!invocation.has("json")) print_line(report_field(report, "certname"));
  print_reports(invocation, {report});
}

/// What the selectors ask for. Those of status and time choose runs here, and not nodes.
struct RunChoice {
  health::Scope scope;
  std::vector<std::string> states;  ///< Empty for any.
  std::string only_node;            ///< If one is named outright.
};

std::vector<std::string> run_states_wanted(const Invocation& invocation) {
  std::vector<std::string> states = health::parse_states(invocation.values("status"));
  const std::vector<std::string> unwanted = health::parse_states(invocation.values("not-status"));
  health::require_run_states(states);
  health::require_run_states(unwanted);
  if (unwanted.empty()) return states;
  if (states.empty()) states.assign(std::begin(health::kRunStates), std::end(health::kRunStates));
  std::erase_if(states, [&](const std::string& state) { return contains(unwanted, state); });
  if (states.empty()) throw invocation.usage_error("--not-status leaves no status");
  return states;
}

RunChoice choose_runs(const Invocation& invocation, Store& store, std::string_view usual_since) {
  NodeSelection selection = node_selection(invocation, invocation.words);
  const std::string since = std::exchange(selection.since, "");
  const std::string until = std::exchange(selection.until, "");
  selection.states.clear();
  const std::string_view start = since.empty() && until.empty() ? usual_since : since;
  RunChoice choice{{health::Period::parse(start, until, epoch_millis())}, run_states_wanted(invocation)};
  if (selection.empty()) return choice;
  const bool one_name = selection.names.size() == 1 && selection.classes.empty() && selection.facts.empty() &&
                        selection.environments.empty();
  if (one_name && selection.names[0].find_first_of("*?[{!") == std::string::npos) {
    choice.only_node = selection.names[0];
    choice.scope.nodes = selection.names;
    return choice;
  }
  choice.scope.nodes = KnownNodes(invocation.settings, store).select(selection);
  if (choice.scope.nodes->empty()) log::warning("no node matches " + selection.describe());
  return choice;
}

void print_findings(const Invocation& invocation, Store& store, const FindingsFlag& kind) {
  for (const std::string_view flag : {"status", "not-status", "logs"}) invocation.allow_one_of({kind.flag, flag});
  const RunChoice choice = choose_runs(invocation, store, "24h");
  const health::Period& period = choice.scope.period;
  const health::Findings findings = kind.find(store, choice.scope, static_cast<size_t>(count_wanted(invocation, 20)));
  if (findings.runs == 0) warn_if_no_store(invocation.settings);
  if (findings.runs == 0 && !choice.only_node.empty()) require_known_node(store, choice.only_node);
  if (!invocation.has("json")) {
    // "No run failed" would be good news that nobody has.
    if (!store_exists(invocation.settings) || (choice.scope.nodes && choice.scope.nodes->empty())) return;
    return print(findings_text(findings, kind.wording, period, invocation.has("all")));
  }
  Hash data = findings.to_data();
  data.set("since", period.since == 0 ? Value() : Value::string(iso_time(period.since)));
  data.set("until", period.until == health::kEndOfTime ? Value() : Value::string(iso_time(period.until)));
  print_line(to_json(Value::hash(std::move(data))));
}

void print_node_reports(const Invocation& invocation, Store& store, const RunChoice& choice) {
  const int64_t limit = count_wanted(invocation, 10);
  const bool filtered = !choice.states.empty() || invocation.has("since") || invocation.has("until");
  std::vector<Value> reports;
  if (filtered) {
    const std::unique_ptr<health::RunHistory> history = store.history();
    for (const health::Run& run : history->runs(choice.scope, choice.states, limit)) {
      if (Value report = history->report(run.hash); !report.is_undef()) reports.push_back(std::move(report));
    }
  } else {
    reports = store.find_reports(choice.only_node, limit);
  }
  if (reports.empty()) {
    require_known_node(store, choice.only_node);
    log::notice(fmt::format("{} has sent no {}report", choice.only_node, filtered ? "such " : ""));
  }
  print_reports(invocation, std::move(reports));
}

std::vector<std::string> run_row(const health::Run& run, EpochMillis now) {
  const std::pair<int64_t, std::string_view> counts[] = {
      {run.failures, "failed"}, {run.skips, "skipped"}, {run.changes, "changed"}, {run.pending, "pending"}};
  std::vector<std::string> events;
  for (const auto& [count, word] : counts) {
    if (count > 0) events.push_back(fmt::format("{} {}", count, word));
  }
  return {local_moment(run.time, now), printable(run.node), std::string(run.state),
          events.empty() ? "-" : join(events, ", "), printable(run.hash)};
}

void print_fleet_runs(const Invocation& invocation, Store& store, const RunChoice& choice) {
  if (invocation.has("logs")) throw invocation.usage_error("--logs needs one node's name, or --report");
  const int64_t limit = std::min<int64_t>(count_wanted(invocation, 50), INT32_MAX);
  std::vector<health::Run> runs = store.history()->runs(choice.scope, choice.states, limit + 1);
  const bool more = std::ssize(runs) > limit;
  if (more) runs.pop_back();
  if (runs.empty()) warn_if_no_store(invocation.settings);
  const EpochMillis now = epoch_millis();
  if (invocation.has("json")) {
    print_line(to_json(array_from(runs, [](const health::Run& run) { return Value::hash(run.to_data()); })));
  } else if (runs.empty()) {
    print_line("No such run" + period_text(choice.scope.period, now));
  } else {
    TableRows rows{{"TIME", "NODE", "STATUS", "EVENTS", "REPORT"}};
    for (const health::Run& run : runs) rows.push_back(run_row(run, now));
    print_line(join(table_lines(rows), "\n"));
  }
  if (more && !invocation.has("limit")) log::notice("There are earlier runs, which --limit or --all shows");
}

int run_reports(Invocation& invocation) {
  invocation.allow_one_of({"failed", "recurring", "corrective", "report"});
  const std::unique_ptr<Store> store = open_store(invocation.settings, StoreAccess::Read);
  const FindingsFlag* kind =
      find_where(kFindingsFlags, [&](const FindingsFlag& one) { return invocation.has(one.flag); });
  if (const auto hash = invocation.value("report")) {
    if (!node_selection(invocation, invocation.words).empty())
      throw invocation.usage_error("--report takes no selectors");
    print_report_with_hash(invocation, *store, *hash);
  } else if (kind != nullptr) {
    print_findings(invocation, *store, *kind);
  } else if (const RunChoice choice = choose_runs(invocation, *store, ""); !choice.only_node.empty()) {
    print_node_reports(invocation, *store, choice);
  } else {
    print_fleet_runs(invocation, *store, choice);
  }
  return finish(0);
}

}  // namespace

constexpr Command kReportsCommand{
    .name = "reports",
    .summary = "Show what failed across the fleet and why, or what a node's last runs did",
    .usage =
        "reports --failed | --recurring | --corrective [--since TIME] [--until TIME] [SELECTOR...] [--all] [--json]\n"
        "reports NODE [--limit COUNT] [--logs] [--json]\n"
        "reports [SELECTOR...] [--status STATE] [--since TIME] [--until TIME] [--limit COUNT] [--json]\n"
        "reports --report HASH [--logs] [--json]",
    .example =
        "reports --failed --since 12h\nreports --corrective --class profile::db --since yesterday\n"
        "reports web1.example.com --limit 1 --logs\nreports 'web*' --status changed --since 22:00",
    .flags = kReportsFlags,
    .run = run_reports,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
