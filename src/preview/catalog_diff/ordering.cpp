#include "preview/catalog_diff/ordering.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr uint32_t kNoCounterpart = UINT32_MAX;

/// For each resource of `from`, its position in `to`.
std::vector<uint32_t> counterparts(const Snapshot& from, const Snapshot& to) {
  std::vector<uint32_t> positions;
  positions.reserve(from.resources().size());
  for (const Snapshot::Resource& resource : from.resources()) {
    const Snapshot::Resource* other = to.find(resource.reference, positions.size());
    positions.push_back(other != nullptr ? to.position_of(*other) : kNoCounterpart);
  }
  return positions;
}

/// Marks a longest run of rising numbers, not necessarily adjacent.
std::vector<bool> longest_rising(const std::vector<uint32_t>& numbers) {
  std::vector<uint32_t> ends;  // For each length, the position of the least number that ends such a run.
  std::vector<uint32_t> previous(numbers.size());
  for (uint32_t i = 0; i < numbers.size(); ++i) {
    const auto slot =
        std::partition_point(ends.begin(), ends.end(), [&](uint32_t at) { return numbers[at] < numbers[i]; });
    previous[i] = slot == ends.begin() ? kNoCounterpart : *(slot - 1);
    (slot == ends.end() ? ends.emplace_back() : *slot) = i;
  }
  std::vector<bool> kept(numbers.size());
  for (uint32_t at = ends.empty() ? kNoCounterpart : ends.back(); at != kNoCounterpart; at = previous[at])
    kept[at] = true;
  return kept;
}

std::vector<std::string> cycles_in(const Snapshot& snapshot) {
  const auto reference_of = [&](ResourceId id) { return std::string(snapshot[id].reference); };
  return strings_of(find_relationship_cycles(snapshot.graph(), snapshot.relationships(), reference_of),
                    &RelationshipCycle::description);
}

/// The positions of the resources in the order of a run, without containers and what a cycle holds back.
std::vector<uint32_t> order_of_run(const Snapshot& snapshot) {
  DependencyGraph graph = snapshot.graph();
  std::vector<uint32_t> order;
  while (const std::optional<VertexId> id = graph.take()) {
    if (graph[*id].role == DependencyGraph::Role::Resource) order.push_back(static_cast<uint32_t>(graph[*id].resource));
    graph.finish(*id);
  }
  return order;
}

class OrderingComparison {
 public:
  OrderingComparison(const SnapshotPair& pair, const IgnoreRules& rules)
      : before_(pair.before),
        after_(pair.after),
        rules_(rules),
        forwards_(counterparts(before_, after_)),
        backwards_(counterparts(after_, before_)) {}

  std::vector<Change> compare() {
    if (before_.relationships() == after_.relationships() && keeps_positions()) return {};
    add_relationships_only_in(before_, after_, forwards_, Change::Kind::OrderingRemoved);
    add_relationships_only_in(after_, before_, backwards_, Change::Kind::OrderingAdded);
    const std::vector<std::string> cycles = cycles_in(after_);
    const std::vector<std::string> old_cycles = cycles.empty() ? cycles : cycles_in(before_);
    for (const std::string& cycle : cycles) {
      if (!contains(old_cycles, cycle)) add(Change::Kind::Cycle, "", cycle, "");
    }
    if (cycles.empty() && !keeps_manifest_order()) add_moves();
    return std::move(changes_);
  }

 private:
  bool keeps_positions() const {
    uint32_t position = 0;
    return std::all_of(forwards_.begin(), forwards_.end(), [&](uint32_t other) { return other == position++; });
  }

  bool is_ignored(std::string_view reference) const { return rules_.ignores(reference, IgnoreRules::kOrdering); }

  Change& add(Change::Kind kind, std::string_view first, std::string_view relation, std::string_view second) {
    return changes_.emplace_back(Change{
        .kind = kind, .resource = std::string(first), .detail = std::string(relation), .other = std::string(second)});
  }

  void add_relationships_only_in(const Snapshot& side, const Snapshot& other, const std::vector<uint32_t>& positions,
                                 Change::Kind kind) {
    using enum Relationship::Kind;
    using Key = std::tuple<ResourceId, ResourceId, Relationship::Kind>;
    const auto counterpart = [&](ResourceId id) { return ResourceId{positions[static_cast<size_t>(id)]}; };
    std::vector<Key> present;
    for (const auto& [source, target, how, declarer] : other.relationships()) present.emplace_back(source, target, how);
    std::sort(present.begin(), present.end());
    std::map<Key, ResourceId> missing;  // With their declarers.
    for (const auto& [source, target, how, declarer] : side.relationships()) {
      if (how == Automatic || counterpart(declarer) == ResourceId{kNoCounterpart}) continue;
      if (!std::binary_search(present.begin(), present.end(), Key(counterpart(source), counterpart(target), how)))
        missing.emplace(Key(source, target, how), declarer);
    }
    for (const auto& [key, declarer] : missing) {
      const auto [source, target, how] = key;
      const std::string_view first = side[source].reference;
      const std::string_view second = side[target].reference;
      if (is_ignored(second) || (how != Contains && is_ignored(first))) continue;
      add(kind, first,
          how == Contains ? "contains"
          : how == Before ? "->"
                          : "~>",
          second)
          .location = side[declarer].location();
    }
  }

  /// Whether a resource of the new catalog does something, and is in the old one too.
  bool is_followed(uint32_t id) const {
    const Snapshot::Resource& resource = after_.resources()[id];
    return backwards_[id] != kNoCounterpart && !resource.is_container && !resource.reference.starts_with('@');
  }

  bool keeps_manifest_order() const {
    uint32_t last = 0;
    for (uint32_t id = 0; id < backwards_.size(); ++id) {
      if (is_followed(id) && backwards_[id] < std::exchange(last, backwards_[id])) return false;
    }
    return true;
  }

  /// Names the fewest resources that must have moved, and of resources that moved together only the first.
  void add_moves() {
    std::vector<uint32_t> old_turns(forwards_.size(), kNoCounterpart);
    uint32_t turn = 0;
    for (const uint32_t id : order_of_run(before_)) old_turns[id] = turn++;
    std::vector<std::string_view> references;
    std::vector<uint32_t> turns;
    for (const uint32_t id : order_of_run(after_)) {
      const std::string_view reference = after_.resources()[id].reference;
      if (!is_followed(id) || old_turns[backwards_[id]] == kNoCounterpart || is_ignored(reference)) continue;
      references.push_back(reference);
      turns.push_back(old_turns[backwards_[id]]);
    }
    const std::vector<bool> kept = longest_rising(turns);
    for (size_t first = 0; first < turns.size(); ++first) {
      if (kept[first]) continue;
      const size_t next_kept = std::find(kept.begin() + first, kept.end(), true) - kept.begin();
      // Had it passed neither neighbour, the run of kept resources would not be the longest.
      const bool moved_up = next_kept < turns.size() && turns[next_kept] < turns[first];
      add(Change::Kind::OrderingAdded, references[moved_up ? first : first - 1], "is applied before",
          references[moved_up ? next_kept : first]);
      first = next_kept;
    }
  }

  const Snapshot& before_;
  const Snapshot& after_;
  const IgnoreRules& rules_;
  std::vector<uint32_t> forwards_;
  std::vector<uint32_t> backwards_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> compare_ordering(const SnapshotPair& pair, const IgnoreRules& rules) {
  return OrderingComparison(pair, rules).compare();
}

}  // namespace bunraku::preview
