// The list of nodes, as a page and as CSV.

#include <deque>

#include "console/csv.h"
#include "console/fact_path.h"
#include "console/pages/fleet.h"
#include "console/pages/pages.h"
#include "environment/settings.h"
#include "store/health/states.h"
#include "support/ranges.h"
#include "support/string_map.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

constexpr size_t kMostFactColumns = 8;
constexpr size_t kLongestCell = 120;
/// Before a fact's path in the field `sort`, since a fact may be named `environment`.
constexpr std::string_view kFactSortPrefix = "facts.";

struct ListedNode {
  const NodeStatus* status;
  size_t rank;  ///< Of its state, in kNodeStates.
  Value sort_value;

  std::string_view state() const { return health::kNodeStates[rank]; }
};

/// Numbers and versions by size, and what is missing last.
bool comes_before(const Value& a, const Value& b) {
  if (a.is_undef() || b.is_undef()) return !a.is_undef();
  if (a.is_number() || b.is_number()) return a.is_number() && (!b.is_number() || a.as_number() < b.as_number());
  return a.as_string() < b.as_string();
}

/// Text that sorts by bytes as "9" before "10" does.
Value natural_key(const Value& value) {
  if (value.is_undef() || value.is_number()) return value;
  const std::string text = value_words(value);
  std::string key;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool starts_number = is_digit(text[at]) && (at == 0 || !is_digit(text[at - 1]));
    if (starts_number)
      key += fmt::format("{:02}", std::min(text.find_first_not_of("0123456789", at), text.size()) - at);
    key += to_lower(text[at]);
  }
  return Value::string(key);
}

/// The nodes that an address chooses, in its order. Throws Error for a selector or a column that is malformed.
class NodeList {
 public:
  explicit NodeList(const Visit& visit) : visit_(visit), known_(visit.settings, visit.store) {
    for (const std::string& path : comma_list(join(visit.url.all("columns"), ","))) columns.emplace_back(path);
    if (columns.size() > kMostFactColumns)
      throw Error("console-columns", "the list takes at most {} facts as columns", kMostFactColumns);
    choose();
    sort(visit.url.get("sort", "status"));
  }

  /// It reads that fact of every node, so it is for sorting and for CSV, and not for one page of the table.
  Value fact_of(const FactPath& path, std::string_view node) {
    const std::string name = path.name();
    return path.within(find_or_make(facts_, name, [&] { return visit_.store.fact_by_node(name); }).get(node));
  }

  std::vector<FactPath> columns;
  std::vector<ListedNode> nodes;
  /// Of the nodes that pass all but the selectors of states and times.
  std::array<int64_t, std::size(health::kNodeStates)> by_state{};
  size_t of_any_state = 0;

 private:
  void choose() {
    const Url& url = visit_.url;
    known_.read_statuses();
    const std::vector<std::string> names = known_.select(selection_in(url));
    NodeSelection by_runs;
    by_runs.states = url.all("status");
    by_runs.since = url.get("since");
    by_runs.until = url.get("until");
    const std::vector<std::string> in_state = by_runs.empty() ? names : known_.select(by_runs);
    const int64_t silent_after = visit_.settings.integer("silent_after");
    for (const std::string& name : names) {
      const NodeStatus* status = known_.status(name);
      if (status == nullptr) status = &unstored_.emplace_back(NodeStatus{.name = name});
      const size_t rank =
          std::ranges::find(health::kNodeStates, status->state(visit_.now, silent_after)) - health::kNodeStates;
      ++by_state.at(rank);
      if (std::ranges::binary_search(in_state, name)) nodes.push_back({status, rank});
    }
    of_any_state = names.size();
  }

  void sort(std::string_view order) {
    const std::string_view key = without_prefix(order, "-");
    const auto fact =
        key.starts_with(kFactSortPrefix) ? std::optional(FactPath(key.substr(kFactSortPrefix.size()))) : std::nullopt;
    for (ListedNode& node : nodes) {
      const NodeStatus& status = *node.status;
      node.sort_value = fact                   ? natural_key(fact_of(*fact, status.name))
                        : key == "name"        ? Value::integer(&node - nodes.data())
                        : key == "environment" ? Value::string_or_undef(status.environment)
                        : key == "report"      ? Value::integer(-status.report_time)
                                               : Value::integer(node.rank);
    }
    std::ranges::stable_sort(nodes, [&](const ListedNode& a, const ListedNode& b) {
      const bool reversed = key != order && !a.sort_value.is_undef() && !b.sort_value.is_undef();
      return reversed ? comes_before(b.sort_value, a.sort_value) : comes_before(a.sort_value, b.sort_value);
    });
  }

  const Visit& visit_;
  KnownNodes known_;
  std::deque<NodeStatus> unstored_;
  StringMap<Value> facts_;
};

Table::Column sortable_column(const Url& url, const Html& words, const std::string& key, std::string_view style) {
  const std::string order = url.get("sort", "status");
  return {link(url.choosing("sort", order == key ? "-" + key : key), words), style,
          order == key         ? "ascending"
          : order == "-" + key ? "descending"
                               : ""};
}

Html state_cell(const ListedNode& node) {
  const std::string_view last = node.status->last_run();
  return node.state() == "silent" && health::is_trouble(last) ? badge("silent") + faint(markup(" after {}", last))
                                                              : badge(node.state());
}

Html nodes_table(const Visit& visit, const NodeList& list, std::span<const ListedNode> nodes) {
  const Url& url = visit.url;
  std::vector<Table::Column> columns{sortable_column(url, "Node", "name", "fact"),
                                     sortable_column(url, "Status", "status", "tight"),
                                     sortable_column(url, "Last report", "report", "tight"),
                                     sortable_column(url, "Environment", "environment", "wide")};
  for (const FactPath& path : list.columns)
    columns.push_back(sortable_column(url, path.text(), std::string(kFactSortPrefix) + path.text(), "fact"));
  Table table("Nodes", std::move(columns));
  for (const ListedNode& node : nodes) {
    const NodeStatus& status = *node.status;
    const Html when = relative_time(status.report_time, visit.now);
    std::vector<Html> cells{link(node_url(status.name), status.name), state_cell(node),
                            status.report_hash.empty() ? when : link(report_url(status.report_hash), when),
                            clipped(status.environment, kLongestCell)};
    const NodeFacts facts =
        list.columns.empty() ? NodeFacts() : visit.store.find_facts(status.name).value_or(NodeFacts());
    for (const FactPath& path : list.columns) {
      const Value fact = path.name() == "trusted" ? facts.trusted : facts.facts.get(path.name());
      cells.push_back(code(clipped(value_words(path.within(fact)), kLongestCell)));
    }
    table.add(status.name, cells);
  }
  return table.html("No node matches.");
}

Html state_chips(const Url& url, const NodeList& list) {
  const Url present = url.with("since", "").with("until", "");
  const auto chip = [&](const Html& words, int64_t count, std::string_view state) {
    return Choice{markup("{} <b>{}</b>", words, with_commas(count)), present.choosing("status", state),
                  present.fields() == url.fields() && url.get("status") == state};
  };
  std::vector<Choice> choices{chip("all", list.of_any_state, "")};
  for (size_t i = 0; i < list.by_state.size(); ++i) {
    const std::string_view state = health::kNodeStates[i];
    if (list.by_state[i] > 0 || url.get("status") == state)
      choices.push_back(chip(badge(state), list.by_state[i], state));
  }
  return chips("Status", choices);
}

Html nodes_form(const Url& url) {
  const Html fields = selector_field(url, "class", "Class", "role::web") +
                      selector_field(url, "fact", "Fact", "os.family=Debian") +
                      selector_field(url, "environment", "Environment", "production") +
                      selector_field(url, "status", "Status", "failed,cached", false) +
                      selector_field(url, "since", "In a run since", "12h", false) +
                      selector_field(url, "until", "Until", "22:00", false) +
                      selector_field(url, "columns", "Facts as columns", "os.name, networking.ip", false);
  const auto is_folded = [](const auto& field) {
    return !contains(std::array{"q", "status", "sort", "page"}, field.first);
  };

  return selector_form(url, search_field(url, "Search by name, or with a glob") + hidden_fields(url), fields,
                       std::ranges::any_of(url.fields(), is_folded));
}

}  // namespace

Page nodes_page(const Visit& visit) {
  const Url& url = visit.url;
  std::optional<NodeList> list;
  try {
    list.emplace(visit);
  } catch (const Error& error) {
    return mistake_page("Nodes", heading("Nodes") + nodes_form(url), error);
  }
  if (list->of_any_state == 0 && url.fields().empty()) return empty_store_page(visit, "Nodes");
  const Paging paging(url, list->nodes.size());
  const bool of_period = !url.get("since").empty() || !url.get("until").empty();
  Html body = heading("Nodes",
                      markup("{}{}", how_many(list->nodes.size(), "node"),
                             of_period ? " with such a run in that period; the statuses shown are those of now" : ""),
                      download_link(url.at("nodes.csv")));
  body.add(R"({}{}<section class="panel" aria-label="Nodes">{}{}</section>)", nodes_form(url), state_chips(url, *list),
           nodes_table(visit, *list, paging.of(list->nodes)), paging.links());
  return {"Nodes", body};
}

std::string nodes_csv(const Visit& visit) {
  std::optional<NodeList> chosen;
  blaming_fields([&] { chosen.emplace(visit); });
  NodeList& list = *chosen;
  std::vector<std::string> names{"certname", "status", "report_timestamp", "environment"};
  for (const FactPath& path : list.columns) names.push_back(std::string(kFactSortPrefix) + path.text());
  std::string out;
  append_csv_row(out, Value::strings(names).as_array());
  for (const ListedNode& node : list.nodes) {
    const NodeStatus& status = *node.status;
    Array cells{Value::string(status.name), Value::string(node.state()),
                status.report_time != 0 ? Value::string(iso_time(status.report_time)) : Value(),
                Value::string_or_undef(status.environment)};
    for (const FactPath& path : list.columns) cells.push_back(list.fact_of(path, status.name));
    append_csv_row(out, cells);
  }
  return out;
}

}  // namespace bunraku::console
