#pragma once

#include <string>
#include <vector>

#include "catalog/dependency_graph.h"
#include "engine/expansion.h"

namespace bunraku::engine {

/// The dependency graph of a run: over live resources, and growing as they generate others.
class Graph final : public DependencyGraph {
 public:
  Graph(const Run& run, const ExpandedCatalog& catalog);

  Resource& resource(VertexId id) const { return run_[(*this)[id].resource]; }
  /// The resource's reference; for the end of what a resource generated, its title.
  std::string label(VertexId id) const;
  /// Logs under a resource's path, or under the reference of the container whose start or end this is.
  void log(VertexId id, log::Level level, std::string message) const;

  /// Whether the turn of a resource, or of a container's start, has come.
  bool has_begun(ResourceId id) const { return vertex_of(id) != kNone && (*this)[vertex_of(id)].done; }

  /// Adds a relationship during the run, and whichever of its resources is new.
  void relate(const Relationship& relationship);
  /// Fits in what `eval_generate` of the vertex being applied made.
  void insert_generated(VertexId maker, const std::vector<Resource*>& made);

  std::vector<Cycle> cycles() const {
    return DependencyGraph::cycles([&](VertexId id) { return label(id); });
  }
  /// "(A => B => A)".
  std::string path_of(const Cycle& cycle) const;
  /// "Found 1 dependency cycle:", then the path of each, with where its resources are declared.
  std::string describe(const std::vector<Cycle>& cycles) const;

 private:
  void add_missing_ends(const Relationship& relationship);
  void add_edge_unless_opposed(VertexId source, VertexId target, bool refresh);

  const Run& run_;
};

}  // namespace bunraku::engine
