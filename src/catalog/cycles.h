#pragma once

#include <string>
#include <vector>

#include "catalog/dependency_graph.h"

namespace bunraku {

/// Vertices that all wait for each other.
struct Cycle {
  std::vector<VertexId> members;
  /// One shortest way round, from the first member.
  std::vector<DependencyGraph::Edge> edges;
};

/// The cycles and their members are sorted by `label`, with resources before the ends of containers.
std::vector<Cycle> find_cycles(const DependencyGraph& graph, FunctionRef<std::string(VertexId)> label);

}  // namespace bunraku
