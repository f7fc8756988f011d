#pragma once

#include <string>
#include <vector>

#include "engine/graph.h"

namespace bunraku::engine {

/// Vertices that all wait for each other.
struct Cycle {
  std::vector<VertexId> members;
  /// One shortest way round, with the first vertex again at the end.
  std::vector<VertexId> path;
};

std::vector<Cycle> find_cycles(const Graph& graph);

/// "Found 1 dependency cycle:", then a line such as "(A => B => A)" for each, with where its resources are declared.
std::string describe_cycles(const Graph& graph, const std::vector<Cycle>& cycles);

}  // namespace bunraku::engine
