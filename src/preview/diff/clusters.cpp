#include "preview/diff/clusters.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "preview/diff/variants.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

using Likeness = Cluster::Likeness;

/// So many resources of one declaration that change in the very same way are one change.
constexpr size_t kFewestWithSameEdit = 3;

/// In the order of Failure::State.
constexpr Concern kFailureConcerns[] = {Concern::NewFailure, Concern::OldFailure, Concern::NoCatalog,
                                        Concern::Recovery};

bool is_absent_value(const std::optional<std::string>& json) { return json == R"("absent")" || json == R"("purged")"; }

bool makes_absent(const AttributeChange& attribute) {
  return attribute.name == "ensure" && is_absent_value(attribute.after) && attribute.before != attribute.after;
}

Concern concern_of(const Change& change) {
  using enum Change::Kind;
  switch (change.kind) {
    case Cycle: return Concern::Cycle;
    case OrderingRemoved:
    case OrderingAdded: return Concern::Ordering;
    case Restart: return Concern::Restart;
    case Unstable: return Concern::Unstable;
    case Added:
    case Removed:
    case Changed: break;
  }
  if (change.is_container) return Concern::Container;
  if (change.kind == Removed) return Concern::Removal;
  return std::ranges::any_of(change.attributes, makes_absent) ? Concern::Absence : Concern::Resource;
}

std::string_view type_in(std::string_view reference) { return reference.substr(0, reference.find('[')); }

std::string declaration_of(const Change& change) {
  return fmt::format("{} {}", type_in(change.resource), change.location.describe());
}

/// What is done, and to which attributes, without any title or value.
std::string action_of(const Change& change) {
  std::string action = fmt::format("{} {} {}", static_cast<int>(concern_of(change)), static_cast<int>(change.kind),
                                   declaration_of(change));
  if (change.kind != Change::Kind::Cycle) action += "\n" + change.detail;
  if (change.kind != Change::Kind::Restart) action.append("\n").append(type_in(change.other));
  for (const AttributeChange& attribute : change.attributes)
    action += fmt::format("\n{} {}", attribute.name, attribute.path);
  return action;
}

/// In the form of Variant::text.
std::string edit_of(const Change& change) {
  std::string text = change.kind == Change::Kind::Cycle ? "+" + change.detail : "";
  for (const AttributeChange& attribute : change.attributes) {
    if (attribute.before) text += fmt::format("<{}\n", *attribute.before);
    if (attribute.after) text += fmt::format(">{}\n", *attribute.after);
    for (const std::string_view line : changed_lines(attribute)) text += line;
  }
  return text;
}

class ClusterFinder {
 public:
  explicit ClusterFinder(const FleetDifference& difference) : difference_(difference) {}

  std::vector<Cluster> find() {
    std::map<std::string, std::vector<uint32_t>> failures;
    for (uint32_t i = 0; i < difference_.failures.size(); ++i) {
      const auto& [state, problem] = difference_.failures[i].failure;
      failures[fmt::format("{} {} {}", static_cast<int>(state), problem.name, problem.location.describe())].push_back(
          i);
    }
    for (const auto& [key, members] : failures)
      add_clusters(kFailureConcerns[static_cast<size_t>(difference_.failures[members[0]].failure.state)], members);

    // The body of a defined type serves many classes, each for a purpose of its own.
    std::map<std::string, std::vector<uint32_t>> changes;
    for (uint32_t i = 0; i < difference_.changes.size(); ++i) {
      const Change& change = change_at(i);
      changes[action_of(change) + "\n" + (change.classes.empty() ? "" : change.classes.front())].push_back(i);
    }
    for (const auto& [key, members] : changes) add_clusters(concern_of(change_at(members[0])), members);
    join_same_edits();
    for (Cluster& cluster : clusters_) complete(cluster);
    sort_by_importance();
    return std::move(clusters_);
  }

 private:
  const Change& change_at(uint32_t member) const { return difference_.changes[member].change; }

  const NodeSet& nodes_at(Concern concern, uint32_t member) const {
    return is_failure(concern) ? difference_.failures[member].nodes : difference_.changes[member].nodes;
  }

  Variant variant_at(Concern concern, uint32_t member) const {
    const NodeSet& nodes = nodes_at(concern, member);
    const auto masked = [&](std::string_view text) { return without_node_name(text, difference_.nodes[nodes[0]]); };
    if (is_failure(concern)) return {"", "+" + masked(difference_.failures[member].failure.problem.message), &nodes};
    const Change& change = change_at(member);
    const std::string title = change.resource + (concern == Concern::Ordering ? change.other : "");
    return {masked(title), masked(edit_of(change)), &nodes};
  }

  void add_clusters(Concern concern, const std::vector<uint32_t>& members) {
    const auto variants = vector_of<Variant>(members, [&](uint32_t member) { return variant_at(concern, member); });
    for (const auto& [positions, alike] : sort_variants(variants)) {
      clusters_.push_back({.concern = concern,
                           .members = vector_of<uint32_t>(positions, [&](size_t at) { return members[at]; }),
                           .likeness = alike ? Likeness::Values : Likeness::None});
    }
  }

  /// An edit to the body of a defined type or of a loop changes all its resources alike. Resources that come or go are
  /// not joined, since there the title is the news.
  void join_same_edits() {
    std::map<std::pair<std::string, std::set<size_t>>, std::vector<Cluster*>> by_edits;
    for (Cluster& cluster : clusters_) {
      if (is_failure(cluster.concern) || cluster.concern == Concern::Absence || cluster.likeness == Likeness::None)
        continue;
      const Change& first = change_at(cluster.members[0]);
      if (first.kind != Change::Kind::Changed || first.location.file.empty()) continue;
      std::set<size_t> edits;
      for (const uint32_t member : cluster.members)
        edits.insert(std::hash<std::string>()(variant_at(cluster.concern, member).text));
      by_edits[{action_of(first), std::move(edits)}].push_back(&cluster);
    }
    for (const auto& [key, same] : by_edits) {
      if (same.size() < kFewestWithSameEdit) continue;
      if (key.second.size() == 1) same[0]->likeness = Likeness::SameEdit;
      for (size_t i = 1; i < same.size(); ++i)
        std::ranges::copy(std::exchange(same[i]->members, {}), std::back_inserter(same[0]->members));
    }
    std::erase_if(clusters_, [](const Cluster& cluster) { return cluster.members.empty(); });
  }

  void complete(Cluster& cluster) const {
    std::ranges::sort(cluster.members, {},
                      [&](uint32_t member) { return std::pair(~nodes_at(cluster.concern, member).size(), member); });
    for (const uint32_t member : cluster.members)
      std::ranges::copy(nodes_at(cluster.concern, member), std::back_inserter(cluster.nodes));
    sort_unique(cluster.nodes);
    cluster.nodes.shrink_to_fit();
  }

  /// What reaches more nodes comes first, but an exception stays beside its rule. Otherwise the catalogs' order stands.
  void sort_by_importance() {
    using Standing = std::pair<size_t, uint32_t>;
    const auto own_standing = [](const Cluster& cluster) {
      return Standing(~cluster.nodes.size(), cluster.members[0]);
    };
    const auto resource_of = [&](const Cluster& cluster) {
      if (is_failure(cluster.concern)) return std::pair(cluster.concern, std::to_string(cluster.members[0]));
      const Change& change = change_at(cluster.members[0]);
      return std::pair(cluster.concern, declaration_of(change) + (change.classes.empty() ? "" : change.classes[0]));
    };
    std::map<std::pair<Concern, std::string>, Standing> best;
    std::vector<const Standing*> standings;
    for (const Cluster& cluster : clusters_) {
      Standing& standing = best.try_emplace(resource_of(cluster), own_standing(cluster)).first->second;
      standing = std::min(standing, own_standing(cluster));
      standings.push_back(&standing);
    }
    std::map<std::tuple<Concern, Standing, Standing>, Cluster> sorted;
    for (size_t i = 0; i < clusters_.size(); ++i) {
      const std::tuple key(clusters_[i].concern, *standings[i], own_standing(clusters_[i]));
      sorted.emplace(key, std::move(clusters_[i]));
    }
    clusters_.clear();
    for (auto& [key, cluster] : sorted) clusters_.push_back(std::move(cluster));
  }

  const FleetDifference& difference_;
  std::vector<Cluster> clusters_;
};

}  // namespace

std::vector<Cluster> find_clusters(const FleetDifference& difference) { return ClusterFinder(difference).find(); }

}  // namespace bunraku::preview
