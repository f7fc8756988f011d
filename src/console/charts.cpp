#include "console/charts.h"

#include <algorithm>

#include "console/widgets.h"

namespace bunraku::console {
namespace {

std::string as_percent(double share) { return fmt::format("{:.2f}%", std::clamp(share, 0.0, 1.0) * 100); }

/// What is not nothing must be visible.
double visible_share(double part, double whole, double least) {
  return part > 0 && whole > 0 ? std::max(part / whole, least) : 0;
}

std::string step_words(EpochMillis start) { return format_utc(start / 1000, "%a %e %b %H:%M"); }

Html runs_row(const std::vector<health::RunCounts>& counts, size_t position, EpochMillis step) {
  const std::string_view state = health::kRunStates[position];
  int64_t total = 0;
  int64_t peak = 0;
  for (const health::RunCounts& each : counts) {
    total += each.by_state[position];
    peak = std::max(peak, each.by_state[position]);
  }
  const double width = 1.0 / counts.size();
  Html columns;
  for (size_t i = 0; i < counts.size(); ++i) {
    const int64_t count = counts[i].by_state[position];
    if (count == 0) continue;
    const double height = visible_share(count, peak, 0.08);
    const Url url("nodes", {{"status", std::string(state)},
                            {"since", iso_time(counts[i].start)},
                            {"until", iso_time(counts[i].start + step)}});
    columns.add(
        R"(<a href="{}" tabindex="-1"><title>{} UTC: {} {}</title><rect x="{}" y="{}" width="{}" height="{}" rx="1.5"/></a>)",
        url.text(), step_words(counts[i].start), how_many(count, "run"), state, as_percent((i + 0.1) * width),
        as_percent(1 - height), as_percent(0.8 * width), as_percent(height));
  }
  return markup(
      R"(<div class="{}">{}<svg aria-hidden="true">{}</svg><span class="figure">{}<small>{}</small></span></div>)",
      state, badge(state), columns, with_commas(total), peak > 0 ? "peak " + with_commas(peak) : "");
}

Html runs_axis(const std::vector<health::RunCounts>& counts, EpochMillis step) {
  const bool by_day = step * std::ssize(counts) > 2 * health::kDay;
  const EpochMillis every = !by_day ? 6 * health::kHour : step < health::kDay / 2 ? health::kDay : 2 * health::kDay;
  Html labels;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i].start % every != 0) continue;
    const std::string x = as_percent(static_cast<double>(i) / counts.size());
    labels.add(R"(<line x1="{}" x2="{}" y2="5"/><text x="{}" y="17">{}</text>)", x, x, x,
               format_utc(counts[i].start / 1000, by_day ? "%e" : "%H:%M"));
  }
  return markup(R"(<div class="axis" aria-hidden="true"><small>{}</small><svg>{}</svg><span></span></div>)",
                by_day ? "Day, UTC" : "UTC", labels);
}

Html runs_table(const std::vector<health::RunCounts>& counts) {
  std::vector<Table::Column> columns{{"From, UTC", "tight"}};
  for (const std::string_view state : health::kRunStates) columns.push_back({state, "number"});
  Table table("Runs over time", std::move(columns));
  for (const health::RunCounts& each : counts) {
    std::vector<Html> cells{step_words(each.start)};
    for (const int64_t count : each.by_state) cells.emplace_back(with_commas(count));
    table.add(iso_time(each.start), cells);
  }
  return markup(R"(<details class="figures"><summary>As a table</summary>{}</details>)", table.html());
}

}  // namespace

Html bar_chart(const std::vector<Bar>& bars, double whole) {
  Html rows;
  for (const Bar& bar : bars) {
    rows.add(R"(<li data-key="{}"><span class="label">{}</span>)", clipped(bar.key, 300), bar.label);
    rows.add(R"(<svg aria-hidden="true"><rect width="{}" height="100%" rx="2"/></svg>)",
             as_percent(visible_share(bar.size, whole, 0.005)));
    rows.add(R"(<span class="figure">{}</span><small>{}</small></li>)", bar.figure, bar.share);
  }
  return markup(R"(<ul class="bars">{}</ul>)", rows);
}

Html share_bar(const std::vector<Share>& shares) {
  int64_t whole = 0;
  for (const Share& share : shares) whole += share.count;
  const auto width_of = [&](const Share& share) { return visible_share(share.count, whole, 0.006); };
  double widths = 0;
  for (const Share& share : shares) widths += width_of(share);
  Html parts;
  double x = 0;
  for (const Share& share : shares) {
    if (share.count == 0) continue;
    const double width = width_of(share) / widths;
    parts.add(R"(<rect class="{}" x="{}" width="{}" height="100%"/>)", share.tone, as_percent(x), as_percent(width));
    x += width;
  }
  return markup(R"(<svg class="shares" aria-hidden="true">{}</svg>)", parts);
}

Html runs_chart(const std::vector<health::RunCounts>& counts, EpochMillis step) {
  Html rows;
  for (size_t i = 0; i < std::size(health::kRunStates); ++i) rows += runs_row(counts, i, step);
  return markup(R"(<div class="runs">{}{}</div>{})", rows, runs_axis(counts, step), runs_table(counts));
}

}  // namespace bunraku::console
