#pragma once

#include <cstdint>
#include <vector>

#include "preview/difference/links.h"
#include "support/function_ref.h"

namespace bunraku::difference {

/// What a catalog's links say about a run, worked out without any node.
class Order {
 public:
  /// `links` must outlive it.
  Order(size_t resource_count, const std::vector<Link>& links);

  /// The resources as they would be applied: of those that wait for nothing, the first in the manifest. What a cycle
  /// holds back is left out.
  std::vector<uint32_t> sequence() const;
  /// Cycles that share no resource, each as the links that go round it.
  std::vector<std::vector<const Link*>> cycles() const;
  /// The resources that are sent a refresh when `changed` changes. `passes_on` says whether one that is refreshed
  /// sends events of its own; what a container holds decides for it.
  std::vector<uint32_t> refreshed_by(uint32_t changed, FunctionRef<bool(uint32_t)> passes_on) const;

 private:
  struct Edge {
    uint32_t target;
    const Link* link;  ///< Null from a resource's start to its end.
  };

  /// Each resource has two vertices, its start and its end, with what it contains between them.
  std::vector<std::vector<Edge>> edges_;
};

}  // namespace bunraku::difference
