#include "engine/graph.h"

#include <algorithm>
#include <tuple>

namespace bunraku::engine {
namespace {

constexpr VertexId kNoVertex = UINT32_MAX;

}  // namespace

std::string Graph::Vertex::label() const {
  return role == Role::End && !resource->type().is_container() ? resource->title() : resource->reference();
}

bool Graph::Earlier::operator()(VertexId a, VertexId b) const {
  return std::tie((*graph)[a].position, a) < std::tie((*graph)[b].position, b);
}

Graph::Graph(const Run& run, const Plan& plan) {
  for (Resource* resource : plan.resources) add_resource(*resource, {static_cast<uint32_t>(size())});
  for (const auto& [container, member] : run.containments()) {
    if (!container->type().is_container() || member->vertex_ == kNoVertex) continue;
    add_edge(vertex_of(*container), vertex_of(*member), true);
    add_edge(last_vertex_of(*member), last_vertex_of(*container), true);
  }
  for (VertexId id = 0; id < size(); ++id) {
    // An empty container passes on order, but not events.
    if (vertices_[id].role == Role::Start && vertices_[id].out.empty()) add_edge(id, id + 1, false);
  }
  for (const Relationship& relationship : plan.relationships) relate(relationship);
}

VertexId Graph::add_vertex(Resource& resource, Role role, std::vector<uint32_t> position) {
  const auto id = static_cast<VertexId>(size());
  vertices_.push_back({.resource = &resource, .role = role, .position = std::move(position)});
  ready_.insert(ready_.end(), id);
  return id;
}

void Graph::add_resource(Resource& resource, std::vector<uint32_t> position) {
  const bool container = resource.type().is_container();
  resource.vertex_ = add_vertex(resource, container ? Role::Start : Role::Resource, position);
  if (container) add_vertex(resource, Role::End, std::move(position));
}

VertexId Graph::last_vertex_of(const Resource& resource) const {
  return resource.vertex_ + (vertices_[resource.vertex_].role == Role::Start ? 1 : 0);
}

void Graph::add_edge(VertexId source, VertexId target, bool refresh) {
  const auto edge = static_cast<uint32_t>(edges_.size());
  edges_.push_back({source, target, refresh});
  vertices_[source].out.push_back(edge);
  vertices_[target].in.push_back(edge);
  if (!vertices_[source].done && vertices_[target].blockers++ == 0) ready_.erase(target);
}

void Graph::add_edge_unless_opposed(VertexId source, VertexId target, bool refresh) {
  // One of the two can have an edge for each file of a large tree, so the shorter list is searched.
  const std::vector<uint32_t>& into_source = vertices_[source].in;
  const std::vector<uint32_t>& from_target = vertices_[target].out;
  const std::vector<uint32_t>& shorter = into_source.size() < from_target.size() ? into_source : from_target;
  const bool opposed = std::any_of(shorter.begin(), shorter.end(), [&](uint32_t edge) {
    return edges_[edge].source == target && edges_[edge].target == source;
  });
  if (!opposed && source != target) add_edge(source, target, refresh);
}

void Graph::relate(const Relationship& relationship) {
  for (Resource* resource : {relationship.source, relationship.target}) {
    if (resource->vertex_ == kNoVertex) add_resource(*resource, {static_cast<uint32_t>(size())});
  }
  add_edge(last_vertex_of(*relationship.source), vertex_of(*relationship.target), relationship.refresh);
}

void Graph::insert_generated(VertexId maker, const std::vector<Resource*>& made) {
  uint32_t count = 0;
  const auto next_position = [&] {
    std::vector<uint32_t> position = vertices_[maker].position;
    position.push_back(count++);
    return position;
  };
  StringMap<VertexId> by_name;
  std::set<VertexId> members;
  for (Resource* resource : made) {
    if (resource->vertex_ == kNoVertex) {
      add_resource(*resource, next_position());
    } else if (resource->vertex_ != maker) {
      const bool was_ready = ready_.erase(resource->vertex_) > 0;
      vertices_[resource->vertex_].position = next_position();
      if (was_ready) ready_.insert(resource->vertex_);
    }
    by_name[resource->name()] = resource->vertex_;
    members.insert(resource->vertex_);
  }

  // Whatever waited for the maker now waits for all of them, and hears of their changes.
  const VertexId end = add_vertex(*vertices_[maker].resource, Role::End, next_position());
  for (const uint32_t edge : std::exchange(vertices_[maker].out, {})) {
    edges_[edge].source = members.contains(edges_[edge].target) ? maker : end;
    vertices_[edges_[edge].source].out.push_back(edge);
  }
  for (const VertexId member : members) add_edge_unless_opposed(member, end, true);
  add_edge(maker, end, true);

  for (const VertexId member : members) {
    const std::vector<std::string> names = vertices_[member].resource->ancestors();
    const auto holder =
        std::find_if(names.begin(), names.end(), [&](const std::string& name) { return by_name.contains(name); });
    add_edge_unless_opposed(holder != names.end() ? by_name[*holder] : maker, member, false);
  }
}

std::vector<VertexId> Graph::ready_while(FunctionRef<bool(VertexId)> wanted) const {
  return {ready_.begin(), std::find_if_not(ready_.begin(), ready_.end(), wanted)};
}

std::optional<VertexId> Graph::take() {
  if (ready_.empty()) return std::nullopt;
  const VertexId id = *ready_.begin();
  ready_.erase(ready_.begin());
  vertices_[id].taken = true;
  return id;
}

void Graph::put_back(VertexId id) {
  vertices_[id].taken = false;
  if (vertices_[id].blockers == 0) ready_.insert(id);
}

void Graph::finish(VertexId id) {
  vertices_[id].done = true;
  for (const uint32_t edge : vertices_[id].out) {
    Vertex& target = vertices_[edges_[edge].target];
    if (--target.blockers == 0 && !target.taken) ready_.insert(edges_[edge].target);
  }
}

}  // namespace bunraku::engine
