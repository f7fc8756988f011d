#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/relationships.h"
#include "support/function_ref.h"

namespace bunraku::engine {

using VertexId = uint32_t;

/// The order of a run. A container becomes two vertices, with its contents between them, so that edges and events
/// pass through it in linear time. Of the vertices that wait for nothing, the earliest in the manifest goes first.
class Graph {
 public:
  enum class Role : uint8_t {
    Resource,
    Start,  ///< Before the contents of a container.
    End,    ///< After the contents of a container, or after a resource and what it generated at its turn.
  };

  struct Edge {
    VertexId source;
    VertexId target;
    bool refresh;
  };

  struct Vertex {
    Resource* resource;
    Role role;
    /// Compared like a version number, so that generated resources fit in after their maker.
    std::vector<uint32_t> position;
    std::vector<uint32_t> in;  ///< Places in `edges()`.
    std::vector<uint32_t> out;
    uint32_t blockers = 0;
    bool taken = false;
    bool done = false;

    /// The resource's reference; for the end of what a resource generated, its title.
    std::string label() const;
  };

  Graph(const Run& run, const Plan& plan);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  size_t size() const { return vertices_.size(); }
  /// The reference outlasts additions to the graph.
  const Vertex& operator[](VertexId id) const { return vertices_[id]; }
  const std::vector<Edge>& edges() const { return edges_; }
  /// For a container, its start.
  static VertexId vertex_of(const Resource& resource) { return resource.vertex_; }

  /// Whether the turn of a resource, or of a container's start, has come.
  bool has_begun(const Resource& resource) const {
    return resource.vertex_ < size() && vertices_[resource.vertex_].done;
  }

  /// The vertices that wait for nothing, first to last, as far as `wanted` holds for them.
  std::vector<VertexId> ready_while(FunctionRef<bool(VertexId)> wanted) const;
  /// Removes the first of them, if there is one.
  std::optional<VertexId> take();
  void put_back(VertexId id);
  /// Releases what waited for a vertex that was taken.
  void finish(VertexId id);

  /// Adds a relationship during the run, and whichever of its resources is new.
  void relate(const Relationship& relationship);
  /// Fits in what `eval_generate` of the vertex being applied made.
  void insert_generated(VertexId maker, const std::vector<Resource*>& made);

 private:
  struct Earlier {
    const Graph* graph;
    bool operator()(VertexId a, VertexId b) const;
  };

  VertexId add_vertex(Resource& resource, Role role, std::vector<uint32_t> position);
  void add_resource(Resource& resource, std::vector<uint32_t> position);
  void add_edge(VertexId source, VertexId target, bool refresh);
  void add_edge_unless_opposed(VertexId source, VertexId target, bool refresh);
  VertexId last_vertex_of(const Resource& resource) const;

  std::deque<Vertex> vertices_;
  std::vector<Edge> edges_;
  std::set<VertexId, Earlier> ready_{Earlier{this}};
};

}  // namespace bunraku::engine
