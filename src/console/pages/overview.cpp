#include <map>

#include "console/charts.h"
#include "console/pages/causes.h"
#include "console/pages/fleet.h"
#include "console/pages/pages.h"
#include "environment/settings.h"
#include "support/ranges.h"

namespace bunraku::console {
namespace {

constexpr size_t kLeadingCauses = 4;
constexpr size_t kMostListed = 5;

struct ChartRange {
  std::string_view name;
  std::string_view words;
  EpochMillis step;
  int64_t steps;
};

constexpr ChartRange kChartRanges[] = {{"", "24 hours", health::kHour, 24},
                                       {"7d", "7 days", 6 * health::kHour, 28},
                                       {"14d", "14 days", 12 * health::kHour, 28}};

/// Nodes by state.
struct Census {
  std::map<std::string_view, int64_t> counts;
  int64_t total = 0;

  void add(std::string_view state) {
    ++counts[state];
    ++total;
  }
  int64_t of(std::string_view state) const { return value_or_empty(counts, state); }
  int64_t troubled() const { return of("failed") + of("cached") + of("silent"); }
  Html bar() const {
    return share_bar(
        vector_of<Share>(health::kNodeStates, [&](std::string_view state) { return Share{state, of(state)}; }));
  }
};

Html state_tiles(const Census& census) {
  Html tiles;
  for (const std::string_view state : health::kNodeStates) {
    if (state == "unreported" && census.of(state) == 0) continue;
    tiles.add(R"(<li data-key="{}"><a class="{} {}" href="{}">{}<b>{}</b><small>{}</small></a></li>)", state, state,
              census.of(state) == 0 ? "none" : "some", nodes_url("status", state).text(), badge(state),
              with_commas(census.of(state)), meaning_of(state));
  }
  return markup(R"(<ul class="tiles" aria-label="Nodes by status">{}</ul>)", tiles);
}

Html verdict(const Census& census) {
  const int64_t troubled = census.troubled();
  if (troubled == 0) return markup("{}, and none needs attention", how_many(census.total, "node"));
  return markup("{} of {} need{} attention", with_commas(troubled), how_many(census.total, "node"),
                troubled == 1 ? "s" : "");
}

Html leading_causes(const Visit& visit) {
  const health::Findings found = health::find_failures(visit.store, {{visit.now - health::kDay}}, kLeadingCauses);
  Html cards;
  for (const health::Finding& finding : found.groups) cards += cause_card(visit, finding, Url(""), Detail::Brief);
  if (cards.empty()) return panel("Leading causes of failure", nothing("No run has failed in the last 24 hours."));
  const size_t total = found.groups.size() + found.omitted;
  return panel("Leading causes of failure", cards, link(Url("failures"), how_many(total, "cause") + " in 24 hours"));
}

Html runs_panel(const Visit& visit) {
  const auto* named = find_where(kChartRanges, [&](const auto& one) { return one.name == visit.url.get("range"); });
  const ChartRange& range = named != nullptr ? *named : kChartRanges[0];
  const EpochMillis end = ((visit.now / range.step) + 1) * range.step;
  const auto counts = visit.store.history()->count_runs({{end - (range.steps * range.step), end}}, range.step);
  const auto as_choice = [&](const ChartRange& one) {
    return Choice{one.words, visit.url.with("range", one.name), &one == &range};
  };
  return panel("Runs", runs_chart(counts, range.step), chips("Period", vector_of<Choice>(kChartRanges, as_choice)));
}

Html silent_panel(std::vector<const NodeStatus*> silent, EpochMillis now) {
  if (silent.empty()) return {};
  // The machine that has been off for a week is less news than the one that stopped this morning.
  std::ranges::stable_sort(silent, std::greater(), [](const NodeStatus* node) { return node->report_time; });
  Table table("Silent nodes", {{"Node"}, {"Last report", "tight"}, {"Then", "tight"}});
  for (const NodeStatus* node : std::span(silent).first(std::min(silent.size(), kMostListed))) {
    table.add(node->name, {link(node_url(node->name), node->name), relative_time(node->report_time, now),
                           node->last_run().empty() ? Html() : badge(node->last_run())});
  }
  return panel("Latest to fall silent", table.html(),
               link(nodes_url("status", "silent"), how_many(silent.size(), "node")));
}

Html environments_panel(const std::map<std::string_view, Census>& by_name) {
  if (by_name.size() < 2) return {};
  std::vector<std::pair<std::string_view, Census>> largest(by_name.begin(), by_name.end());
  std::ranges::stable_sort(largest, std::greater(), [](const auto& one) { return one.second.total; });
  largest.resize(std::min(largest.size(), kMostListed));
  Table table("Environments",
              {{"Environment"}, {"Statuses", "wide share"}, {"Need attention", "number"}, {"Nodes", "number"}});
  for (const auto& [name, census] : largest) {
    table.add(name, {link(nodes_url("environment", name), name), census.bar(), with_commas(census.troubled()),
                     with_commas(census.total)});
  }
  return panel("Environments", table.html(),
               by_name.size() > kMostListed ? faint(markup("The largest of {}", by_name.size())) : Html());
}

}  // namespace

Page overview_page(const Visit& visit) {
  const std::vector<NodeStatus> nodes = visit.store.nodes();
  if (nodes.empty()) return empty_store_page(visit, "Overview");
  const int64_t silent_after = visit.settings.integer("silent_after");
  Census census;
  std::map<std::string_view, Census> by_environment;
  std::vector<const NodeStatus*> silent;
  for (const NodeStatus& node : nodes) {
    const std::string_view state = node.state(visit.now, silent_after);
    census.add(state);
    if (!node.environment.empty()) by_environment[node.environment].add(state);
    if (state == "silent") silent.push_back(&node);
  }
  Html body = heading(verdict(census)) + census.bar() + state_tiles(census);
  body.add(R"(<div class="columns"><div>{}</div><div>{}{}{}{}</div></div>)", leading_causes(visit), runs_panel(visit),
           unfinished_rollouts(visit), silent_panel(std::move(silent), visit.now), environments_panel(by_environment));
  return {"Overview", body};
}

}  // namespace bunraku::console
