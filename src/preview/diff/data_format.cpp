#include <algorithm>
#include <climits>

#include "preview/diff/formats.h"
#include "support/ranges.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

/// In the order of Failure::State.
constexpr std::string_view kFailureStates[] = {"starts", "continues", "unmatched", "ends"};

struct KindNames {
  std::string_view list;
  std::string_view name;
};

/// In the order of Change::Kind.
constexpr KindNames kKindNames[] = {{"resources", "added"}, {"resources", "removed"}, {"resources", "changed"},
                                    {"ordering", "cycle"},  {"ordering", "removed"},  {"ordering", "added"},
                                    {"restarts", ""},       {"unstable", ""}};

/// In the order of UpgradeCause::Kind.
constexpr std::string_view kCauseNames[] = {"legacy-facts", "strict-variables", "strict-mode",
                                            "language",     "version",          "other"};

/// The lists of the summary, in their order.
constexpr std::pair<Concern, std::string_view> kSummaryLists[] = {{Concern::NewFailure, "stop_compiling"},
                                                                  {Concern::Restart, "restarts"},
                                                                  {Concern::Absence, "removals"},
                                                                  {Concern::Removal, "removals"},
                                                                  {Concern::Cycle, "cycles"}};

Value attribute_as_data(const AttributeChange& attribute) {
  using Style = AttributeChange::Style;
  Hash data{{"name", json_text(attribute.name)}};
  if (!attribute.path.empty()) data.set("path", json_text(attribute.path));
  if (attribute.style == Style::Diff) return Value::hash(data.set("diff", json_text(attribute.diff)));
  const auto value_of = [&](const std::optional<std::string>& text) {
    if (!text) return Value();
    return attribute.style == Style::Value ? parse_json(*text, "", {.max_nesting = INT_MAX}) : json_text(*text);
  };
  data.set("old", value_of(attribute.before)).set("new", value_of(attribute.after));
  if (attribute.style == Style::Summary) data.set("described", Value::boolean(true));
  return Value::hash(std::move(data));
}

Hash change_as_data(const Change& change) {
  using Kind = Change::Kind;
  Hash data;
  if (const std::string_view name = kKindNames[static_cast<size_t>(change.kind)].name; !name.empty())
    data.set("change", Value::string(name));
  if (change.kind == Kind::Cycle) return data.set("cycle", json_text(change.detail));
  data.set("resource", json_text(change.resource));
  change.location.add_to(data);
  if (!change.classes.empty()) data.set("classes", array_from(change.classes, json_text));
  if (change.kind == Kind::OrderingAdded || change.kind == Kind::OrderingRemoved)
    data.set("relation", json_text(change.detail)).set("other", json_text(change.other));
  if (change.kind == Kind::Restart) data.set("cause", json_text(change.other));
  if (change.kind == Kind::Unstable && !change.detail.empty()) data.set("attribute", json_text(change.detail));
  if (change.kind <= Kind::Changed) data.set("attributes", array_from(change.attributes, attribute_as_data));
  return data;
}

/// A cluster by its example, without values.
Value headline_as_data(const FleetDifference& difference, const Cluster& cluster) {
  Hash data;
  if (is_failure(cluster.concern)) {
    const Problem& problem = difference.failures[cluster.members[0]].failure.problem;
    problem.location.add_to(data.set("message", json_text(problem.message)));
  } else if (const Change& change = difference.changes[cluster.members[0]].change; cluster.concern == Concern::Cycle) {
    data.set("cycle", json_text(change.detail));
  } else {
    change.location.add_to(data.set("resource", json_text(change.resource)));
  }
  if (cluster.concern == Concern::Absence) data.set("made_absent", Value::boolean(true));
  data.set("count", Value::integer(cluster.nodes.size())).set("variants", Value::integer(cluster.members.size()));
  return Value::hash(data.set("group", Value::integer(&cluster - difference.clusters.data())));
}

Value summary_as_data(const FleetDifference& difference) {
  Hash summary;
  StringMap<Array> lists;
  for (const auto& [concern, name] : kSummaryLists) {
    Array& list = lists[std::string(name)];
    for (const Cluster& cluster : difference.clusters_of(concern))
      list.push_back(headline_as_data(difference, cluster));
    summary.set(name, Value::array(list));
  }
  const size_t changed = difference.changed_nodes.size();
  const size_t failed = difference.failed_nodes.size();
  summary.set("changed", Value::integer(changed));
  summary.set("unchanged", Value::integer(difference.nodes.size() - changed - failed));
  summary.set("failed", Value::integer(failed));
  summary.set("fail_on_both_sides", Value::integer(nodes_in(difference.clusters_of(Concern::OldFailure)).size()));
  return Value::hash(std::move(summary));
}

/// For each failure or each change, the position of its cluster.
std::vector<size_t> cluster_positions(const FleetDifference& difference, bool of_failures) {
  std::vector<size_t> positions(of_failures ? difference.failures.size() : difference.changes.size());
  for (size_t i = 0; i < difference.clusters.size(); ++i) {
    if (is_failure(difference.clusters[i].concern) != of_failures) continue;
    for (const uint32_t member : difference.clusters[i].members) positions[member] = i;
  }
  return positions;
}

}  // namespace

Value difference_as_data(const FleetDifference& difference) {
  const Array names = vector_of<Value>(difference.nodes, json_text);
  const auto named = [&](const NodeSet& nodes) {
    return array_from(nodes, [&](uint32_t node) { return names[node]; });
  };
  const auto completed = [&](Hash entry, size_t cluster, const NodeSet& nodes) {
    entry.set("group", Value::integer(cluster));
    if (const auto& [kind, facts] = difference.clusters[cluster].cause; kind != UpgradeCause::Kind::None) {
      entry.set("upgrade_cause", Value::string(kCauseNames[static_cast<size_t>(kind)]));
      if (!facts.empty()) entry.set("upgrade_facts", array_from(facts, json_text));
    }
    return Value::hash(entry.set("count", Value::integer(nodes.size())).set("nodes", named(nodes)));
  };
  StringMap<Array> lists;
  std::vector<size_t> clusters = cluster_positions(difference, true);
  for (size_t i = 0; const auto& [failure, nodes] : difference.failures) {
    Hash entry;
    failure.problem.add_to(entry.set("state", Value::string(kFailureStates[static_cast<size_t>(failure.state)])));
    lists["failures"].push_back(completed(std::move(entry), clusters[i++], nodes));
  }
  clusters = cluster_positions(difference, false);
  for (size_t i = 0; const auto& [change, nodes, by_own_name] : difference.changes) {
    Hash entry = change_as_data(change);
    if (by_own_name) entry.set("by_own_name", Value::boolean(true));
    lists[std::string(kKindNames[static_cast<size_t>(change.kind)].list)].push_back(
        completed(std::move(entry), clusters[i++], nodes));
  }
  Hash data = json_document();
  data.set("summary", summary_as_data(difference));
  data.set("old", json_text(difference.old_label)).set("new", json_text(difference.new_label));
  data.set("node_count", Value::integer(names.size()));
  data.set("compiled_nodes", Value::integer(difference.compiled_nodes));
  for (const char* list : {"failures", "resources", "ordering", "restarts", "unstable"})
    data.set(list, Value::array(std::move(lists[list])));
  data.set("changed_nodes", named(difference.changed_nodes)).set("failed_nodes", named(difference.failed_nodes));
  return Value::hash(std::move(data));
}

}  // namespace bunraku::preview
