// One run.

#include "console/charts.h"
#include "console/pages/causes.h"
#include "console/pages/pages.h"
#include "console/secrets.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

constexpr size_t kLinesOnPage = 200;
constexpr size_t kLongestField = 300;

struct Severity {
  std::string_view name;  ///< As a report has it.
  std::string_view tone;
  std::string_view words;
};

/// The worst first.
constexpr Severity kEventStatuses[] = {{"failure", "failed", "failed"},
                                       {"success", "changed", "changed"},
                                       {"noop", "pending", "pending"},
                                       {"audit", "unreported", "audited"},
                                       {"skipped", "unreported", "skipped"}};
constexpr Severity kLogLevels[] = {{"emerg", "failed", "emergency"},
                                   {"alert", "failed", "alert"},
                                   {"crit", "failed", "critical"},
                                   {"err", "failed", "error"},
                                   {"warning", "warning", "warning"}};

/// Of the metrics of time. The others are types of resources.
constexpr std::pair<std::string_view, std::string_view> kPhases[] = {{"startup_time", "Starting"},
                                                                     {"node_retrieval", "Asking for the node"},
                                                                     {"plugin_sync", "Syncing plugins"},
                                                                     {"fact_generation", "Gathering facts"},
                                                                     {"config_retrieval", "Getting the catalog"},
                                                                     {"convert_catalog", "Reading the catalog"},
                                                                     {"catalog_application", "Applying"}};

size_t rank_of_event(const Value& event) {
  return std::ranges::find(kEventStatuses, event.get("status").string_or(), &Severity::name) - kEventStatuses;
}

Html event_badge(const Value& event) {
  const size_t rank = rank_of_event(event);
  if (rank == std::size(kEventStatuses)) return badge("unreported", clipped(event.get("status").string_or(), 20));
  if (event.get("status") == "success" && event.get("corrective_change").truthy()) return badge("corrected");
  return badge(kEventStatuses[rank].tone, kEventStatuses[rank].words);
}

Html place_of(const Value& record) {
  return file_and_line(record.get("file").string_or(), record.get("line").integer_or());
}

Html event_words(const Value& event) {
  const auto field = [&](std::string_view name) { return clipped(value_words(event.get(name)), kLongestField); };
  if (event.get("message") != "" && !event.get("message").is_undef())
    return long_text(event.get("message").string_or());
  if (event.get("status") == "skipped") return {};
  return markup("{} → {}", code(field("old_value")), code(field("new_value")));
}

Html events_panel(const Visit& visit, const Value& report, const Secrets& secrets) {
  Array events = report.get("resource_events").array_or_empty();
  std::ranges::stable_sort(events, {}, rank_of_event);
  const Paging paging(visit.url, events.size(), kLinesOnPage, "events");
  Html items;
  for (const Value& stored : paging.of(events)) {
    const Value event = secrets.data(stored);
    const std::string reference =
        fmt::format("{}[{}]", stored.get("resource_type").string_or(), event.get("resource_title").string_or());
    const Url why = node_url(report.get("certname").string_or()).at("node/why").with("resource", reference);
    items.add(R"(<li>{}<div><p>{} {}</p>{}<p class="about">{}{}</p></div></li>)", event_badge(stored),
              markup("<b>{}</b>", code(clipped(reference, kLongestField))),
              faint(clipped(stored.get("property").string_or(), kLongestField)), event_words(event), place_of(stored),
              link(why, "Where does it come from?"));
  }
  const Html list = items.empty() ? nothing("No resource changed, failed or was skipped.")
                                  : markup(R"(<ul class="entries">{}</ul>)", items);
  return panel("Events", list + paging.links(), faint(how_many(events.size(), "event")));
}

const Severity* severity_of(const Value& line) {
  return find_where(kLogLevels, [&](const Severity& level) { return line.get("level") == level.name; });
}

Html log_panel(const Visit& visit, const Value& report, const Secrets& secrets) {
  Array lines = report.get("logs").array_or_empty();
  const auto is_quiet = [](const Value& line) { return severity_of(line) == nullptr; };
  const bool only_trouble = visit.url.get("level") == "warning";
  const Url first_page = visit.url.with("logs", "");
  const Html levels = chips(
      "Level",
      {{markup("all <b>{}</b>", with_commas(lines.size())), first_page.with("level", ""), !only_trouble},
       {markup("warnings and errors <b>{}</b>", with_commas(lines.size() - std::ranges::count_if(lines, is_quiet))),
        first_page.with("level", "warning"), only_trouble}});
  if (only_trouble) std::erase_if(lines, is_quiet);
  const Paging paging(visit.url, lines.size(), kLinesOnPage, "logs");
  Html items;
  for (const Value& stored : paging.of(lines)) {
    const Value line = secrets.data(stored);
    const Severity* severity = severity_of(stored);
    const std::optional<EpochMillis> time = parse_iso_time(stored.get("time").string_or());
    const std::string source = line.get("source").string_or();
    items.add(R"(<li><span>{}<small>{}</small></span><div>{}<p class="about">{}{}</p></div></li>)",
              severity != nullptr ? badge(severity->tone, severity->words)
                                  : faint(clipped(stored.get("level").string_or(), 20)),
              time ? format_utc(*time / 1000, "%H:%M:%S") : "", long_text(line.get("message").string_or()),
              source == "Puppet" ? Html() : code(clipped(source, kLongestField)), place_of(stored));
  }
  const Html list =
      items.empty() ? nothing("The log has no such line.") : markup(R"(<ol class="entries">{}</ol>)", items);
  return panel("Log", list + paging.links(), levels);
}

/// A category of the report's metrics, by name.
Hash metrics_of(const Value& report, std::string_view category) {
  Hash values;
  for (const Value& metric : report.get("metrics").array_or_empty()) {
    if (metric.get("category") == category && metric.get("value").is_number())
      values.set(metric.get("name").string_or(), metric.get("value"));
  }
  return values;
}

Html time_panel(const Value& report) {
  constexpr size_t kMostTypes = 10;
  constexpr double kShortestSeconds = 0.001;
  Hash times = metrics_of(report, "time");
  const auto as_bar = [](std::string_view name, double seconds) {
    return Bar{std::string(name), clipped(name, kLongestField), seconds, duration_words(seconds)};
  };
  std::vector<Bar> phases;
  for (const auto& [name, words] : kPhases) {
    if (times.contains(name)) phases.push_back(as_bar(words, times.get(name).as_number()));
    times.erase(name);
  }
  std::vector<Bar> types;
  for (const auto& [name, seconds] : times) {
    if (name != "total" && name != "transaction_evaluation" && seconds.as_number() >= kShortestSeconds)
      types.push_back(as_bar(capitalize_segments(name.as_string()), seconds.as_number()));
  }
  std::ranges::stable_sort(types, std::greater(), &Bar::size);
  types.resize(std::min(types.size(), kMostTypes));
  const auto chart = [](std::string_view title, const std::vector<Bar>& bars) {
    if (bars.empty()) return Html();
    return markup(R"(<h3 class="caption">{}</h3>{})", title,
                  bar_chart(bars, std::ranges::max(bars, {}, &Bar::size).size));
  };
  const Html charts = chart("By phase", phases) + chart("By type of resource", types);
  return panel("Where the time went", charts.empty() ? nothing("The report has no times.") : charts);
}

Html details_panel(const Value& report) {
  const auto field = [&](std::string_view name) {
    const std::string text = value_words(report.get(name));
    return text.empty() ? Html() : code(clipped(text, kLongestField));
  };
  std::vector<std::string> counts;
  for (const auto& [name, count] : metrics_of(report, "resources")) {
    if (count.as_number() != 0) counts.push_back(value_words(count) + " " + replace_all(name.as_string(), "_", " "));
  }
  return panel("Details", properties({{"Resources", clipped(join(counts, ", "), kLongestField)},
                                      {"Configuration", field("configuration_version")},
                                      {"Agent", field("puppet_version")},
                                      {"Stored by", field("producer")},
                                      {"Job", field("job_id")},
                                      {"Transaction", field("transaction_uuid")},
                                      {"Catalog", field("catalog_uuid")}}));
}

Html report_heading(const Visit& visit, health::RunHistory& history, const Value& report) {
  const std::string node = report.get("certname").string_or();
  const auto time_of = [&](std::string_view name) { return parse_iso_time(report.get(name).string_or()).value_or(0); };
  const std::vector<health::Run> runs = history.runs({{0, time_of("producer_timestamp") + 1}, {{node}}}, {}, 2);
  const bool is_first = !runs.empty() && report.get("hash") == runs.front().hash;
  const std::string_view state = health::state_of_report(report);
  const Html before = is_first && runs.size() > 1 ? link(report_url(runs[1].hash), "← The run before") : Html();
  return heading(markup("A run of {}", link(node_url(node), node)), markup("{} {}", badge(state), meaning_of(state)),
                 before) +
         properties(
             {{"Reported", relative_time(time_of("producer_timestamp"), visit.now)},
              {"Started", utc_words(time_of("start_time"))},
              {"Took", duration_words((time_of("end_time") - time_of("start_time")) / 1000.0)},
              {"Environment", clipped(report.get("environment").string_or(), kLongestField)},
              {"Code", is_first ? code_version(health::code_of(visit.store, runs.front())) : Html()},
              {"Mode", report.get("noop").truthy() ? "no-op" : ""},
              {"Catalog", report.get("cached_catalog_status") == "on_failure" ? "cached, since no new one came" : ""}});
}

}  // namespace

Page report_page(const Visit& visit) {
  const auto history = visit.store.history();
  const Value report = history->report(visit.url.get("hash"));
  if (report.is_undef()) {
    throw NotFound{Error("console-report", "the store has no report {}", visit.url.get("hash"))
                       .note("reports are dropped after report_ttl, except each node's latest"),
                   Url("nodes"), "Find its node"};
  }
  const std::string node = report.get("certname").string_or();
  const Secrets secrets(visit.store, node);
  Html body = report_heading(visit, *history, report);
  body.add(R"(<div class="columns uneven"><div>{}{}</div><div>{}{}</div></div>)", events_panel(visit, report, secrets),
           log_panel(visit, report, secrets), time_panel(report), details_panel(report));
  return {.title = "A run of " + node, .body = body, .refresh_seconds = 60};
}

}  // namespace bunraku::console
