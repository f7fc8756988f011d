// A node's runs.

#include <map>

#include "console/pages/causes.h"
#include "console/pages/node_frame.h"
#include "console/pages/pages.h"
#include "console/secrets.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

using health::Run;

constexpr size_t kRunsOnPage = 100;

/// The resources that failed or changed in each run, the former first.
std::map<health::RunId, std::vector<std::string>> touched_resources(const Visit& visit, health::RunHistory& history,
                                                                    const std::vector<Run>& runs) {
  constexpr size_t kMostNamed = 3;
  constexpr size_t kLongestName = 70;
  const Secrets secrets(visit.store, runs.front().node);
  const auto ids = vector_of<health::RunId>(runs, &Run::id);
  std::map<health::RunId, std::vector<std::string>> names;
  for (const health::EventKind kind : {health::EventKind::Failure, health::EventKind::Change}) {
    history.each_event(ids, kind, [&](const health::Incident& event) {
      std::vector<std::string>& list = names[event.run];
      if (list.size() > kMostNamed) return;
      std::string name = clipped(fmt::format("{}[{}]", event.type, secrets.text(event.title)), kLongestName);
      if (!contains(list, name)) list.push_back(list.size() < kMostNamed ? std::move(name) : "…");
    });
  }
  return names;
}

std::string run_tally(const Run& run) {
  std::vector<std::string> parts;
  if (run.fell_back) parts.emplace_back("cached catalog");
  if (run.noop) parts.emplace_back("no-op");
  if (run.failures > 0) parts.push_back(how_many(run.failures, "failure"));
  if (run.changes > 0) parts.push_back(how_many(run.changes, "change"));
  if (run.pending > 0) parts.push_back(with_commas(run.pending) + " held back");
  if (run.skips > 0) parts.push_back(with_commas(run.skips) + " skipped");
  return join(parts, ", ");
}

Html run_item(const Visit& visit, const Run& run, const std::vector<std::string>& resources) {
  return markup(
      R"(<li data-key="{}"><div class="run">{}<span>{}</span><span class="what">{} {}</span><small>{}</small><small>{}</small></div></li>)",
      run.hash, badge(run.state), link(report_url(run.hash), relative_time(run.time, visit.now)), run_tally(run),
      resources.empty() ? Html() : code(join(resources, ", ")), code_version(health::code_of(visit.store, run)),
      duration_words((run.end - run.start) / 1000.0));
}

/// Known by its oldest run, so that it stays open while it grows.
Html folded_runs(const Visit& visit, std::span<const Run> runs) {
  Html items;
  for (const Run& run : runs) items += run_item(visit, run, {});
  return markup(
      R"(<li data-key="from {}"><details><summary class="run">{}<span>{}</span><span class="what">{} that changed nothing, since {}</span></summary><ol>{}</ol></details></li>)",
      runs.back().hash, badge("unchanged"), relative_time(runs.front().time, visit.now), how_many(runs.size(), "run"),
      relative_time(runs.back().time, visit.now), items);
}

Html run_strip(const std::vector<Run>& runs) {
  constexpr size_t kMostCells = 48;
  Html cells;
  for (size_t i = std::min(runs.size(), kMostCells); i-- > 0;) {
    cells.add(R"(<a class="state {}" href="{}" title="{}: {}" tabindex="-1"></a>)", runs[i].state,
              report_url(runs[i].hash).text(), utc_words(runs[i].time), runs[i].state);
  }
  return markup(R"(<div class="strip" aria-hidden="true">{}</div>)", cells);
}

Html run_list(const Visit& visit, health::RunHistory& history, const std::vector<Run>& runs) {
  const auto resources = touched_resources(visit, history, runs);
  Html items;
  for (auto run = runs.begin(); run != runs.end();) {
    const auto quiet_end = std::find_if(run, runs.end(), [](const Run& one) { return one.state != "unchanged"; });
    if (quiet_end - run > 1) {
      items += folded_runs(visit, {run, quiet_end});
      run = quiet_end;
    } else {
      items += run_item(visit, *run, value_or_empty(resources, run->id));
      ++run;
    }
  }
  return markup(R"(<ol class="timeline">{}</ol>)", items);
}

Html present_causes(const Visit& visit, const Run& latest) {
  constexpr size_t kMostCauses = 3;
  if (!health::is_trouble(latest.state)) return {};
  const health::Findings found = health::find_failures(visit.store, {{latest.time}, {{latest.node}}}, kMostCauses);
  Html cards;
  for (const health::Finding& finding : found.groups) cards += cause_card(visit, finding, visit.url, Detail::OfOneNode);
  const Html more =
      link(report_url(latest.hash), found.omitted > 0 ? markup("{} more in the report", found.omitted) : "The report");
  return cards.empty() ? cards : panel("What went wrong in the last run", cards, more);
}

}  // namespace

Page timeline_page(const Visit& visit) {
  const NodeFrame node(visit);
  const std::string until = visit.url.get("until");
  const auto history = visit.store.history();
  const health::Period period = blaming_fields([&] { return health::Period::parse("", until, visit.now); });
  std::vector<Run> runs = history->runs({period, {{node.name()}}}, {}, kRunsOnPage + 1);
  if (runs.empty()) return node.page("node", panel("Timeline", nothing("The store has no report of this node.")));
  Html steps;
  if (!until.empty()) steps.add(R"(<a href="{}" rel="prev">← Latest</a>)", node.url("node").text());
  if (runs.size() > kRunsOnPage) {
    steps.add(R"(<a href="{}" rel="next">Earlier →</a>)",
              visit.url.with("until", iso_time(runs.back().time + 1)).text());
    runs.pop_back();
  }
  if (!steps.empty()) steps = markup(R"(<nav class="pages" aria-label="Pages">{}</nav>)", steps);
  return node.page("node", (until.empty() ? present_causes(visit, runs.front()) : Html()) +
                               panel("Timeline", run_list(visit, *history, runs) + steps, run_strip(runs)));
}

}  // namespace bunraku::console
