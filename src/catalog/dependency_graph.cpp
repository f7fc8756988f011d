#include "catalog/dependency_graph.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace bunraku {

bool DependencyGraph::Earlier::operator()(VertexId a, VertexId b) const {
  return std::tie((*graph)[a].position, a) < std::tie((*graph)[b].position, b);
}

DependencyGraph::DependencyGraph(size_t count, FunctionRef<bool(ResourceId)> is_container,
                                 std::span<const Relationship> relationships) {
  for (uint32_t i = 0; i < count; ++i) add_resource(ResourceId{i}, is_container(ResourceId{i}));
  add_relationships(relationships);
}

VertexId DependencyGraph::vertex_of(ResourceId resource) const {
  const auto index = static_cast<size_t>(resource);
  return index < first_vertices_.size() ? first_vertices_[index] : kNone;
}

VertexId DependencyGraph::last_vertex_of(ResourceId resource) const {
  const VertexId first = vertex_of(resource);
  return vertices_[first].role == Role::Start ? first + 1 : first;
}

VertexId DependencyGraph::add_vertex(ResourceId resource, Role role, std::vector<uint32_t> position) {
  const auto id = static_cast<VertexId>(size());
  vertices_.push_back({.resource = resource, .role = role, .position = std::move(position)});
  if (started_) ready_.insert(id);
  return id;
}

void DependencyGraph::add_resource(ResourceId resource, bool is_container, std::vector<uint32_t> position) {
  if (position.empty()) position.push_back(static_cast<uint32_t>(size()));
  const auto index = static_cast<size_t>(resource);
  if (index >= first_vertices_.size()) first_vertices_.resize(index + 1, kNone);
  first_vertices_[index] = static_cast<VertexId>(size());
  if (is_container) add_vertex(resource, Role::Start, position);
  add_vertex(resource, is_container ? Role::End : Role::Resource, std::move(position));
}

void DependencyGraph::add_relationships(std::span<const Relationship> relationships) {
  edges_.reserve(2 * relationships.size());
  for (uint32_t i = 0; i < relationships.size(); ++i) {
    const Relationship& relationship = relationships[i];
    if (relationship.kind != Relationship::Kind::Contains) continue;
    const VertexId container = vertex_of(relationship.source);
    const VertexId member = vertex_of(relationship.target);
    if (container == kNone || member == kNone || vertices_[container].role != Role::Start) continue;
    add_edge(container, member, true, i);
    add_edge(last_vertex_of(relationship.target), container + 1, true, i);
  }
  for (VertexId id = 0; id < size(); ++id) {
    // An empty container passes on order, but not events.
    if (vertices_[id].role == Role::Start && vertices_[id].out.empty()) add_edge(id, id + 1, false);
  }
  for (uint32_t i = 0; i < relationships.size(); ++i) {
    if (relationships[i].kind != Relationship::Kind::Contains) add_ordering(relationships[i], i);
  }
}

void DependencyGraph::add_ordering(const Relationship& relationship, uint32_t index) {
  add_edge(last_vertex_of(relationship.source), vertex_of(relationship.target),
           relationship.kind == Relationship::Kind::Notifies, index);
}

void DependencyGraph::add_edge(VertexId source, VertexId target, bool refresh, uint32_t relationship) {
  const auto edge = static_cast<uint32_t>(edges_.size());
  edges_.push_back({source, target, refresh, relationship});
  for (std::vector<uint32_t>* ends : {&vertices_[source].out, &vertices_[target].in}) {
    // Most vertices have a few edges, for which growing one by one would allocate three times.
    if (ends->empty()) ends->reserve(4);
    ends->push_back(edge);
  }
  if (!vertices_[source].done && vertices_[target].blockers++ == 0) ready_.erase(target);
}

void DependencyGraph::reposition(VertexId id, std::vector<uint32_t> position) {
  const bool was_ready = ready_.erase(id) > 0;
  vertices_[id].position = std::move(position);
  if (was_ready) ready_.insert(id);
}

void DependencyGraph::move_edges(VertexId from, VertexId to, FunctionRef<bool(VertexId)> wanted) {
  for (const uint32_t edge : std::exchange(vertices_[from].out, {})) {
    if (wanted(edges_[edge].target)) edges_[edge].source = to;
    vertices_[edges_[edge].source].out.push_back(edge);
  }
}

std::vector<VertexId> DependencyGraph::ready_while(FunctionRef<bool(VertexId)> wanted) const {
  return {ready_.begin(), std::find_if_not(ready_.begin(), ready_.end(), wanted)};
}

std::optional<VertexId> DependencyGraph::take() {
  if (!std::exchange(started_, true)) {
    for (VertexId id = 0; id < size(); ++id) put_back(id);
  }
  if (ready_.empty()) return std::nullopt;
  const VertexId id = *ready_.begin();
  ready_.erase(ready_.begin());
  vertices_[id].taken = true;
  return id;
}

void DependencyGraph::put_back(VertexId id) {
  vertices_[id].taken = false;
  if (vertices_[id].blockers == 0) ready_.insert(id);
}

void DependencyGraph::finish(VertexId id) {
  vertices_[id].done = true;
  for (const uint32_t edge : vertices_[id].out) {
    Vertex& target = vertices_[edges_[edge].target];
    if (--target.blockers == 0 && !target.taken) ready_.insert(edges_[edge].target);
  }
}

void DependencyGraph::follow_refreshes(VertexId source, FunctionRef<bool(VertexId)> reach) const {
  std::vector<VertexId> unexplored{source};
  std::set<VertexId> seen;
  while (!unexplored.empty()) {
    const Vertex& vertex = vertices_[unexplored.back()];
    unexplored.pop_back();
    for (const uint32_t index : vertex.out) {
      const Edge& edge = edges_[index];
      if (edge.refresh && seen.insert(edge.target).second && reach(edge.target)) unexplored.push_back(edge.target);
    }
  }
}

}  // namespace bunraku
