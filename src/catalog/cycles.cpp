#include <algorithm>
#include <unordered_map>

#include "catalog/dependency_graph.h"

namespace bunraku {
namespace {

/// The vertices in the order in which a depth-first search leaves them. It keeps its own stack, since chains can be
/// long.
std::vector<VertexId> postorder(const DependencyGraph& graph) {
  std::vector<VertexId> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<VertexId, size_t>> path;  // With the number of edges followed from each.
  const auto enter = [&](VertexId id) {
    if (!seen[id]) path.emplace_back(id, 0);
    seen[id] = true;
  };
  for (VertexId root = 0; root < graph.size(); ++root) {
    for (enter(root); !path.empty();) {
      auto& [id, followed] = path.back();
      if (followed < graph[id].out.size()) {
        enter(graph.edges()[graph[id].out[followed++]].target);
      } else {
        order.push_back(id);
        path.pop_back();
      }
    }
  }
  return order;
}

/// The strongly connected components that hold a cycle, by Kosaraju's algorithm.
std::vector<std::vector<VertexId>> cyclic_components(const DependencyGraph& graph) {
  std::vector<std::vector<VertexId>> components;
  std::vector<bool> assigned(graph.size());
  std::vector<VertexId> members;
  for (std::vector<VertexId> roots = postorder(graph); !roots.empty(); roots.pop_back()) {
    if (assigned[roots.back()]) continue;
    assigned[roots.back()] = true;
    members = {roots.back()};
    bool loops = false;
    for (size_t i = 0; i < members.size(); ++i) {
      for (const uint32_t edge : graph[members[i]].in) {
        const VertexId source = graph.edges()[edge].source;
        loops = loops || source == roots.back();
        if (!assigned[source]) members.push_back(source);
        assigned[source] = true;
      }
    }
    if (loops) components.push_back(members);
  }
  return components;
}

std::vector<DependencyGraph::Edge> shortest_cycle(const DependencyGraph& graph, const std::vector<VertexId>& members) {
  const std::set<VertexId> inside(members.begin(), members.end());
  const VertexId start = members.front();
  std::unordered_map<VertexId, DependencyGraph::Edge> reached_by;
  for (std::deque<VertexId> queue{start}; !reached_by.contains(start); queue.pop_front()) {
    for (const uint32_t index : graph[queue.front()].out) {
      const DependencyGraph::Edge& edge = graph.edges()[index];
      if (inside.contains(edge.target) && reached_by.emplace(edge.target, edge).second) queue.push_back(edge.target);
    }
  }
  std::vector<DependencyGraph::Edge> edges{reached_by.at(start)};
  while (edges.back().source != start) edges.push_back(reached_by.at(edges.back().source));
  return {edges.rbegin(), edges.rend()};
}

}  // namespace

std::vector<DependencyGraph::Cycle> DependencyGraph::cycles(FunctionRef<std::string(VertexId)> label) const {
  const auto rank = [&](VertexId id) { return std::pair(vertices_[id].role != Role::Resource, label(id)); };
  std::vector<Cycle> cycles;
  for (std::vector<VertexId>& members : cyclic_components(*this)) {
    // The two ends of a container have the same label.
    std::ranges::sort(members, {}, [&](VertexId id) { return std::pair(rank(id), id); });
    cycles.push_back({members, shortest_cycle(*this, members)});
  }
  std::ranges::sort(cycles, {}, [&](const Cycle& cycle) { return rank(cycle.members.front()); });
  return cycles;
}

}  // namespace bunraku
