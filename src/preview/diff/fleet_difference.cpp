#include "preview/diff/fleet_difference.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "preview/diff/clusters.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

using ChangeGroups = std::vector<FleetDifference::ChangeGroup>;
using ChangeKind = Change::Kind;

void add_attribute_identity(std::string& identity, const AttributeChange& attribute) {
  identity += fmt::format("\n{}\n{}\n{}\n{}\n", attribute.name, attribute.path, attribute.before.value_or(""),
                          attribute.after.value_or(""));
  for (const std::string_view line : changed_lines(attribute)) identity += line;
}

void add_classes(Change& change, const std::vector<std::string>& classes) {
  for (const std::string& name : classes) {
    if (!contains(change.classes, name)) change.classes.push_back(name);
  }
}

ChangeGroups with_attributes_joined(ChangeGroups groups) {
  ChangeGroups joined;
  std::map<std::pair<std::string, NodeSet>, size_t> positions;
  for (FleetDifference::ChangeGroup& group : groups) {
    size_t position = joined.size();
    if (group.change.kind == ChangeKind::Changed)
      position = positions.try_emplace({group.change.resource, group.nodes}, position).first->second;
    if (position == joined.size()) {
      joined.push_back(std::move(group));
    } else {
      joined[position].change.attributes.push_back(std::move(group.change.attributes.front()));
      joined[position].by_own_name = joined[position].by_own_name || group.by_own_name;
    }
  }
  return joined;
}

/// What is done to nodes comes before the parameters of classes; otherwise the catalogs' order stands.
void sort_changes(ChangeGroups& groups) {
  StringMap<size_t> first_seen;
  for (const auto& group : groups) first_seen.emplace(group.change.resource, first_seen.size());
  const auto rank = [&](const FleetDifference::ChangeGroup& group) {
    const Change& change = group.change;
    const bool is_resource = change.kind <= ChangeKind::Changed;
    return std::tuple(is_resource ? ChangeKind::Added : change.kind, change.is_container,
                      is_resource ? first_seen.at(change.resource) : 0, is_resource ? ~group.nodes.size() : 0);
  };
  std::ranges::stable_sort(groups, {}, rank);
}

}  // namespace

NodeSet nodes_in(std::span<const Cluster> clusters) {
  std::set<uint32_t> nodes;
  for (const Cluster& cluster : clusters) nodes.insert(cluster.nodes.begin(), cluster.nodes.end());
  return {nodes.begin(), nodes.end()};
}

std::span<const Cluster> FleetDifference::clusters_of(Concern concern) const {
  return std::ranges::equal_range(clusters, concern, {}, &Cluster::concern);
}

int FleetDifference::exit_status(bool old_failures_count) const {
  const bool all_count = old_failures_count || failed_nodes.size() == nodes.size();
  const bool fails = std::ranges::any_of(failures, [&](const FailureGroup& group) {
    const Failure::State state = group.failure.state;
    return state != Failure::State::Ends && (all_count || state != Failure::State::Continues);
  });
  return fails ? 1 : !changed_nodes.empty() ? 2 : 0;
}

std::string identity_of(const Change& change) {
  std::string identity(1, static_cast<char>('!' + static_cast<int>(change.kind)));
  if (change.kind == ChangeKind::Unstable && change.detail.empty()) {
    // Its title may be the very thing that is random.
    return fmt::format("{} {} {}", identity, change.resource.substr(0, change.resource.find('[')),
                       change.location.describe());
  }
  identity += fmt::format(" {}\n{}\n{}", change.resource, change.detail,
                          change.kind == ChangeKind::Restart ? "" : change.other);
  for (const AttributeChange& attribute : change.attributes) add_attribute_identity(identity, attribute);
  return identity;
}

void Tally::add(uint32_t node, NodeDifference difference) {
  const auto add_node = [&](NodeSet& nodes) {
    if (nodes.empty() || nodes.back() != node) nodes.push_back(node);
  };
  if (std::optional<Failure>& failure = difference.failure) {
    add_node(failure->state == Failure::State::Ends ? result_.changed_nodes : result_.failed_nodes);
    const std::string identity = fmt::format("{} {}", static_cast<int>(failure->state), failure->problem.identity());
    const size_t number = failure_groups_.find(identity, nodes()[node]).number;
    if (number == result_.failures.size()) result_.failures.push_back({std::move(*failure)});
    add_node(result_.failures[number].nodes);
  }
  for (Change& change : difference.changes) {
    if (change.kind != ChangeKind::Unstable) add_node(result_.changed_nodes);
    const auto [number, by_own_name] = change_groups_.find(identity_of(change), nodes()[node]);
    if (number == result_.changes.size()) {
      result_.changes.push_back({std::move(change)});
    } else {
      add_classes(result_.changes[number].change, change.classes);
    }
    add_node(result_.changes[number].nodes);
    if (by_own_name) result_.changes[number].by_own_name = true;
  }
}

FleetDifference Tally::finish() {
  std::stable_sort(result_.failures.begin(), result_.failures.end(), [](const auto& a, const auto& b) {
    return std::pair(a.failure.state, b.nodes.size()) < std::pair(b.failure.state, a.nodes.size());
  });
  result_.changes = with_attributes_joined(std::move(result_.changes));
  sort_changes(result_.changes);
  result_.clusters = find_clusters(result_);
  return std::move(result_);
}

}  // namespace bunraku::preview
