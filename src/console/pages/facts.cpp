// The fleet's facts, and the spread of one's values.

#include <map>

#include "console/charts.h"
#include "console/fact_path.h"
#include "console/pages/fleet.h"
#include "console/pages/pages.h"
#include "store/query/syntax.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::console {
namespace {

/// The keys within facts are learnt from so many nodes, since to read all would take seconds.
constexpr size_t kSampledNodes = 40;
constexpr size_t kLongestValue = 120;

/// The first few in which nodes differ are charted above the list.
constexpr std::string_view kFeaturedFacts[] = {"os.name",          "os.release.major", "kernelrelease",  "virtual",
                                               "processors.count", "puppetversion",    "os.architecture"};

std::vector<NodeFacts> sampled_facts(Store& store, const std::vector<std::string>& nodes) {
  std::vector<NodeFacts> sample;
  const size_t size = std::min(nodes.size(), kSampledNodes);
  for (size_t i = 0; i < size; ++i) {
    if (std::optional<NodeFacts> facts = store.find_facts(nodes[i * nodes.size() / size]))
      sample.push_back(std::move(*facts));
  }
  return sample;
}

Value value_at(const FactPath& path, const NodeFacts& node) {
  return path.within(path.name() == "trusted" ? node.trusted : node.facts.get(path.name()));
}

struct Spread {
  /// How many nodes have each value, the commonest first. Each item of a list counts, as it does for a selector.
  std::vector<std::pair<std::string, int64_t>> values;
  int64_t nodes = 0;  ///< That have the fact.
  Array hashes;       ///< The values that have parts.
};

Spread spread_of(Store& store, const FactPath& path) {
  const pql::Column column{.field = path.field()};
  const pql::Query query{.entity = "inventory", .columns = {column, {.function = "count"}}, .groups = {column}};
  Spread spread;
  std::map<std::string, int64_t> counts;
  for (const Value& row : store.answer(&query).array_or_empty()) {
    const Value value = row.get(column.key());
    if (value.is_undef()) continue;
    spread.nodes += row.get("count").integer_or();
    if (value.is_hash()) spread.hashes.push_back(value);
    StringSet seen;
    for (const Value& item : flatten(value)) {
      if (!item.is_hash() && !item.is_undef() && seen.insert(display(item)).second)
        counts[display(item)] += row.get("count").integer_or();
    }
  }
  spread.values.assign(counts.begin(), counts.end());
  std::ranges::stable_sort(spread.values, std::greater(), [](const auto& value) { return value.second; });
  return spread;
}

Html value_bars(const FactPath& path, const Spread& spread, std::span<const std::pair<std::string, int64_t>> values,
                int64_t fleet) {
  // No address could hold a longer one.
  constexpr size_t kLongestLinked = 2000;
  const auto as_bar = [&](const auto& value) {
    const auto& [text, count] = value;
    const Html words = text.empty() ? faint("(empty)") : Html(clipped(text, kLongestValue));
    return Bar{text, text.size() > kLongestLinked ? words : link(nodes_url("fact", path.selector(text)), words),
               static_cast<double>(count), with_commas(count), percentage(count, fleet)};
  };
  return bar_chart(vector_of<Bar>(values, as_bar), spread.values.front().second);
}

Html featured_facts(const Visit& visit, const std::vector<NodeFacts>& sample, int64_t fleet) {
  constexpr size_t kMostCharts = 3;
  constexpr size_t kMostBars = 5;
  Html charts;
  size_t count = 0;
  for (const std::string_view text : kFeaturedFacts) {
    const FactPath path(text);
    Hash sampled;
    for (const NodeFacts& node : sample) sampled.set(value_at(path, node), {});
    sampled.erase(Value());
    if (count == kMostCharts || sampled.size() < 2) continue;
    const Spread spread = spread_of(visit.store, path);
    if (spread.values.empty()) continue;
    ++count;
    const auto commonest = std::span(spread.values).first(std::min(spread.values.size(), kMostBars));
    charts += panel(text, value_bars(path, spread, commonest, fleet),
                    link(fact_url(text), how_many(spread.values.size(), "value")));
  }
  return markup(R"(<div class="cards">{}</div>)", charts);
}

/// Paths, each with a value that some node has there, if one is known.
using FactExamples = std::map<std::string, Value>;

Html example_words(const Value& value) {
  if (!value.is_hash()) return code(clipped(value_words(value), kLongestValue));
  return faint(clipped(join(strings_of(value.as_hash().keys(), display), ", "), kLongestValue));
}

Html fact_list(const Url& url, std::string_view title, const FactExamples& examples) {
  const std::vector<std::pair<std::string, Value>> facts(examples.begin(), examples.end());
  const Paging paging(url, facts.size(), 200, "paths");
  Table table(title, {{"Fact", "path"}, {"For example"}});
  for (const auto& [path, example] : paging.of(facts))
    table.add(path, {link(fact_url(path), path), example_words(example)});
  return panel(title, table.html() + paging.links(), faint(with_commas(facts.size())));
}

/// Without a search, the top-level facts.
FactExamples matching_facts(Store& store, const std::vector<NodeFacts>& sample, const std::string& search) {
  FactExamples examples;
  const auto offer = [&](const FactPath& path, const Value& value) {
    if (std::string text = path.text(); has_words(text, search)) examples.emplace(std::move(text), value);
  };
  for (const NodeFacts& node : sample) {
    for (const auto& [name, value] : node.facts.hash_or_empty()) offer(FactPath(Array{name}), value);
    offer(FactPath("trusted"), node.trusted);
    if (search.empty()) continue;
    for (const FactLeaf& leaf : fact_leaves(node)) offer(leaf.path, leaf.value);
  }
  for (const Value& row : store.answer("fact_names[name] {}").array_or_empty())
    offer(FactPath(Array{row.get("name")}), {});
  return examples;
}

Html path_crumbs(const FactPath& path) {
  Html crumbs = link(Url("facts"), "Facts");
  for (size_t size = 1; size < path.steps().size(); ++size) {
    const FactPath above(Array(path.steps().begin(), path.steps().begin() + size));
    crumbs.add(" › {}", link(fact_url(above.text()), display(above.steps().back())));
  }
  return crumbs;
}

Html spread_panel(const Visit& visit, const FactPath& path, const Spread& spread, int64_t fleet) {
  if (spread.values.empty()) return {};
  auto values = spread.values;
  const std::string search = visit.url.get("q");
  std::erase_if(values, [&](const auto& value) { return !has_words(value.first, search); });
  const Paging paging(visit.url, values.size(), 50);
  Html about = markup("{} on {}", how_many(spread.values.size(), "value"), how_many(spread.nodes, "node"));
  if (spread.nodes < fleet)
    about.add("; {}", link(nodes_url("fact", "!" + path.text()), with_commas(fleet - spread.nodes) + " without it"));
  const Html chart = values.empty() ? nothing("Nothing matches.") : value_bars(path, spread, paging.of(values), fleet);
  return search_form(visit.url, "Search values") + panel("Values", chart + paging.links(), faint(about));
}

NotFound unknown_fact(const Visit& visit, const std::vector<NodeFacts>& sample) {
  const std::string text = visit.url.get("path");
  std::vector<std::string> known;
  for (const auto& example : matching_facts(visit.store, sample, " ")) known.push_back(example.first);
  return {Error("console-fact", "no node has a fact '{}'", text).suggest(text, known), Url("facts"),
          "See all the facts"};
}

}  // namespace

Page facts_page(const Visit& visit) {
  const std::vector<std::string> nodes = visit.store.node_names();
  if (nodes.empty()) return empty_store_page(visit, "Facts");
  const std::vector<NodeFacts> sample = sampled_facts(visit.store, nodes);
  const std::string search = visit.url.get("q");
  Html body = heading("Facts", "Choose one to see the spread of its values") +
              search_form(visit.url, "Search facts and their parts");
  if (search.empty()) body += featured_facts(visit, sample, nodes.size());
  body += fact_list(visit.url, search.empty() ? "All facts" : "Matching facts",
                    matching_facts(visit.store, sample, search));
  return {.title = "Facts", .body = body, .refresh_seconds = 60};
}

Page fact_page(const Visit& visit) {
  const std::vector<std::string> nodes = visit.store.node_names();
  const std::vector<NodeFacts> sample = sampled_facts(visit.store, nodes);
  std::optional<FactPath> path;
  if (!succeeds([&] { path.emplace(visit.url.get("path")); })) throw unknown_fact(visit, sample);
  Array hashes = vector_of<Value>(sample, [&](const NodeFacts& node) { return value_at(*path, node); });
  std::erase_if(hashes, [](const Value& value) { return !value.is_hash(); });
  // A whole `mountpoints` has as many values as there are nodes, and none that a bar could show.
  const Spread spread = hashes.empty() ? spread_of(visit.store, *path) : Spread{.hashes = hashes};
  if (spread.nodes == 0 && spread.hashes.empty()) throw unknown_fact(visit, sample);
  FactExamples parts;
  for (const Value& hash : spread.hashes) {
    for (const auto& [key, value] : hash.as_hash()) parts.emplace(path->child(key).text(), value);
  }
  Html content = spread_panel(visit, *path, spread, nodes.size());
  if (!parts.empty()) content += fact_list(visit.url, "Parts", parts);
  if (content.empty())
    content = panel("Values", nothing("It is empty, or a list of hashes. A column in the list of nodes shows it."));
  const Html top = heading(code(path->text()), path_crumbs(*path),
                           link(nodes_url("columns", path->text()), "Show as a column of nodes"));
  return {.title = path->text(), .body = top + content, .refresh_seconds = 60};
}

}  // namespace bunraku::console
