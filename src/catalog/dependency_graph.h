#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "catalog/relationships.h"
#include "support/function_ref.h"

namespace bunraku {

using VertexId = uint32_t;

/// The order of a run. A container becomes two vertices, with its contents between them, so that edges and events
/// pass through it in linear time. Of the vertices that wait for nothing, the earliest in the manifest goes first.
class DependencyGraph : NonCopyable {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  enum class Role : uint8_t {
    Resource,
    Start,  ///< Before the contents of a container.
    End,    ///< After the contents of a container, or after a resource and what it generated at its turn.
  };

  struct Edge {
    VertexId source;
    VertexId target;
    bool refresh;
    uint32_t relationship;  ///< Its index among the relationships that the graph was built with, or kNone.
  };

  struct Vertex {
    ResourceId resource;
    Role role;
    /// Compared like a version number, so that generated resources fit in after the resource that made them.
    std::vector<uint32_t> position;
    std::vector<uint32_t> in;  ///< Indexes into `edges()`.
    std::vector<uint32_t> out;
    uint32_t blockers = 0;
    bool taken = false;
    bool done = false;
  };

  /// Vertices that all wait for each other.
  struct Cycle {
    std::vector<VertexId> members;
    std::vector<Edge> edges;  ///< One shortest way round, from the first member.
  };

  /// For a catalog of `count` resources, as it stands.
  DependencyGraph(size_t count, FunctionRef<bool(ResourceId)> is_container,
                  std::span<const Relationship> relationships);

  size_t size() const { return vertices_.size(); }
  /// The reference outlasts additions to the graph.
  const Vertex& operator[](VertexId id) const { return vertices_[id]; }
  const std::vector<Edge>& edges() const { return edges_; }
  /// For a container, its start. kNone if the resource is not in the graph.
  VertexId vertex_of(ResourceId resource) const;

  /// The vertices that wait for nothing, first to last, as far as `wanted` holds for them. Only after a `take`.
  std::vector<VertexId> ready_while(FunctionRef<bool(VertexId)> wanted) const;
  /// Removes the first vertex that waits for nothing, if there is one.
  std::optional<VertexId> take();
  void put_back(VertexId id);
  /// Releases what waited for a vertex that was taken.
  void finish(VertexId id);

  /// Calls `reach` once for each vertex that the events of `source` come to. It says whether they go on from there.
  void follow_refreshes(VertexId source, FunctionRef<bool(VertexId)> reach) const;
  /// The cycles and their members are sorted by `label`, with resources before the ends of containers.
  std::vector<Cycle> cycles(FunctionRef<std::string(VertexId)> label) const;

 protected:
  DependencyGraph() = default;

  /// Without a position, the resource comes after all that are there.
  void add_resource(ResourceId resource, bool is_container, std::vector<uint32_t> position = {});
  /// Call it once, when the resources are there.
  void add_relationships(std::span<const Relationship> relationships);
  void add_ordering(const Relationship& relationship, uint32_t index = kNone);
  VertexId add_vertex(ResourceId resource, Role role, std::vector<uint32_t> position);
  void add_edge(VertexId source, VertexId target, bool refresh, uint32_t relationship = kNone);
  void reposition(VertexId id, std::vector<uint32_t> position);
  /// Makes the edges that leave `from` leave `to` instead, where `wanted` holds for their targets.
  void move_edges(VertexId from, VertexId to, FunctionRef<bool(VertexId)> wanted);

 private:
  struct Earlier {
    const DependencyGraph* graph;
    bool operator()(VertexId a, VertexId b) const;
  };

  VertexId last_vertex_of(ResourceId resource) const;

  std::deque<Vertex> vertices_;
  std::vector<Edge> edges_;
  std::vector<VertexId> first_vertices_;  ///< By ResourceId.
  /// Filled by the first `take`, since most vertices would only be put in and taken out while edges are added.
  std::set<VertexId, Earlier> ready_{Earlier{this}};
  bool started_ = false;
};

}  // namespace bunraku
