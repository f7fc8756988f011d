#include "preview/catalog_diff/containment.h"

#include <algorithm>

#include "support/text.h"

namespace bunraku::preview {
namespace {

class Containment {
 public:
  explicit Containment(const Snapshot& snapshot) : snapshot_(snapshot) {
    for (const Relationship& relationship : snapshot.relationships()) {
      if (relationship.kind == Relationship::Kind::Contains)
        edges_.emplace_back(relationship.target, relationship.source);
    }
    std::ranges::sort(edges_);
  }

  /// The nearest first, which is the resource itself if that is a class.
  std::vector<std::string> classes_of(const Snapshot::Resource& resource) const {
    const Snapshot::Resource* start = resource.exporter.empty() ? &resource : snapshot_.find(resource.exporter, 0);
    if (start == nullptr) return {};
    std::vector<std::string> classes;
    std::vector<ResourceId> reached{ResourceId{snapshot_.position_of(*start)}};
    for (size_t i = 0; i < reached.size(); ++i) {
      const ResourceId id = reached[i];
      if (snapshot_[id].type() == "Class" && !equals_ignoring_case(snapshot_[id].title(), "main"))
        classes.push_back(ascii_lower(snapshot_[id].title()));
      for (const auto& [member, container] : std::ranges::equal_range(edges_, id, {}, &Edge::first)) {
        if (!contains(reached, container)) reached.push_back(container);
      }
    }
    return classes;
  }

 private:
  using Edge = std::pair<ResourceId, ResourceId>;

  const Snapshot& snapshot_;
  std::vector<Edge> edges_;  ///< Each member and its container, sorted.
};

}  // namespace

void add_containing_classes(const SnapshotPair& pair, std::vector<Change>& changes) {
  std::optional<Containment> before;
  std::optional<Containment> after;
  for (Change& change : changes) {
    if (const Snapshot::Resource* present = pair.after.find(change.resource, 0)) {
      change.classes = (after ? *after : after.emplace(pair.after)).classes_of(*present);
    } else if (const Snapshot::Resource* removed = pair.before.find(change.resource, 0)) {
      change.classes = (before ? *before : before.emplace(pair.before)).classes_of(*removed);
    }
  }
}

}  // namespace bunraku::preview
