#include "catalog/cycles.h"

#include <algorithm>
#include <unordered_map>

namespace bunraku {
namespace {

/// Tarjan's strongly connected components, with a stack of its own because chains can be long.
class ComponentFinder {
 public:
  explicit ComponentFinder(const DependencyGraph& graph) : graph_(graph), marks_(graph.size()) {}

  /// The components with a cycle in them.
  std::vector<std::vector<VertexId>> find() {
    for (VertexId root = 0; root < graph_.size(); ++root) {
      if (marks_[root].index == 0) enter(root);
      while (!walk_.empty()) step();
    }
    return std::move(components_);
  }

 private:
  struct Mark {
    uint32_t index = 0;
    uint32_t lowest = 0;
    uint32_t next_edge = 0;
    bool open = false;
    bool loops = false;
  };

  void enter(VertexId id) {
    ++count_;
    marks_[id] = {.index = count_, .lowest = count_, .open = true};
    open_.push_back(id);
    walk_.push_back(id);
  }

  void step() {
    const VertexId id = walk_.back();
    Mark& mark = marks_[id];
    if (mark.next_edge < graph_[id].out.size()) {
      const VertexId target = graph_.edges()[graph_[id].out[mark.next_edge++]].target;
      if (target == id) mark.loops = true;
      if (marks_[target].index == 0) {
        enter(target);
      } else if (marks_[target].open) {
        mark.lowest = std::min(mark.lowest, marks_[target].index);
      }
      return;
    }
    walk_.pop_back();
    if (!walk_.empty()) marks_[walk_.back()].lowest = std::min(marks_[walk_.back()].lowest, mark.lowest);
    if (mark.lowest == mark.index) close_component(id);
  }

  void close_component(VertexId root) {
    const auto first = std::find(open_.rbegin(), open_.rend(), root).base() - 1;
    for (auto member = first; member != open_.end(); ++member) marks_[*member].open = false;
    if (open_.end() - first > 1 || marks_[root].loops) components_.emplace_back(first, open_.end());
    open_.erase(first, open_.end());
  }

  const DependencyGraph& graph_;
  std::vector<Mark> marks_;
  std::vector<VertexId> open_;
  std::vector<VertexId> walk_;
  std::vector<std::vector<VertexId>> components_;
  uint32_t count_ = 0;
};

std::vector<DependencyGraph::Edge> shortest_way_round(const DependencyGraph& graph,
                                                      const std::vector<VertexId>& members) {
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
  std::reverse(edges.begin(), edges.end());
  return edges;
}

}  // namespace

std::vector<Cycle> find_cycles(const DependencyGraph& graph, FunctionRef<std::string(VertexId)> label) {
  const auto earlier = [&](VertexId a, VertexId b) {
    return std::pair(graph[a].role != DependencyGraph::Role::Resource, label(a)) <
           std::pair(graph[b].role != DependencyGraph::Role::Resource, label(b));
  };
  std::vector<Cycle> cycles;
  for (std::vector<VertexId>& members : ComponentFinder(graph).find()) {
    std::sort(members.begin(), members.end(), earlier);
    std::vector<DependencyGraph::Edge> edges = shortest_way_round(graph, members);
    cycles.push_back({std::move(members), std::move(edges)});
  }
  std::sort(cycles.begin(), cycles.end(),
            [&](const Cycle& a, const Cycle& b) { return earlier(a.members.front(), b.members.front()); });
  return cycles;
}

}  // namespace bunraku
