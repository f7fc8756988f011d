
#include "cli/command.h"
#include "cli/node_text.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/printable.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kReportsFlags[] = {
    {"limit", "COUNT", "Show this many runs, the latest first; without it, 10", 'n'},
    {"logs", "", "Show each run's whole log, and not only its events, warnings and errors"},
    {"json", "", "Print JSON, with logs and metrics"},
};

std::string report_field(const Value& object, std::string_view name) {
  return printable_lines(display(object.as_hash().get(name)), "      ");
}

std::string report_heading(const Value& report) {
  const EpochMillis start = parse_iso_time(report_field(report, "start_time")).value_or(0);
  const EpochMillis end = parse_iso_time(report_field(report, "end_time")).value_or(start);
  const std::string status = report_field(report, "status");
  return fmt::format("{} UTC ({})  {}{}  in {}, {:.2f} seconds\n", replace_all(iso_time(start).substr(0, 19), "T", " "),
                     time_ago(start, epoch_millis()), in_status_color(status, status),
                     report.as_hash().get("noop").truthy() ? " (noop)" : "", report_field(report, "environment"),
                     static_cast<double>(end - start) / 1000);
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

int run_reports(Invocation& invocation) {
  if (invocation.words.size() != 1) throw invocation.usage_error("name one node");
  const std::string& node = invocation.words.front();
  const std::unique_ptr<Store> store = open_store(invocation.settings, StoreAccess::Read);
  const int64_t limit = ruby_integer(invocation.value("limit").value_or("10"), 10).value_or(0);
  if (limit < 1) throw invocation.usage_error("--limit takes a number above 0");
  const std::vector<Value> reports = store->find_reports(node, limit);
  if (reports.empty()) {
    if (!contains(strings_of(store->nodes(true), &NodeStatus::name), node)) throw unknown_node(*store, node);
    log::notice(fmt::format("{} has sent no report", node));
  }
  if (invocation.has("json")) {
    print_line(to_json(Value::array(reports)));
  } else {
    for (const Value& report : reports) print(report_text(report, invocation.has("logs")));
  }
  return 0;
}

}  // namespace

constexpr Command kReportsCommand{
    .name = "reports",
    .summary = "Show what a node's last runs did",
    .usage = "reports NODE [--limit COUNT] [--logs] [--json]",
    .example = "reports web1.example.com --limit 1 --logs",
    .flags = kReportsFlags,
    .run = run_reports,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
