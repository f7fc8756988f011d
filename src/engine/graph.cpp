#include "engine/graph.h"

#include <algorithm>

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::engine {

Graph::Graph(const Run& run, const ExpandedCatalog& catalog) : run_(run) {
  for (const Resource* resource : catalog.resources) add_resource(resource->id(), resource->type().is_container());
  for (const Relationship& relationship : catalog.relationships.all()) {
    if (relationship.kind != Relationship::Kind::Contains) add_missing_ends(relationship);
  }
  add_relationships(catalog.relationships.all());
}

std::string Graph::label(VertexId id) const {
  const Resource& named = resource(id);
  return (*this)[id].role == Role::End && !named.type().is_container() ? named.title() : named.reference();
}

void Graph::log(VertexId id, log::Level level, std::string message) const {
  if ((*this)[id].role == Role::Resource) {
    resource(id).log(level, std::move(message));
  } else {
    log::write({.level = level, .source = label(id), .message = std::move(message)});
  }
}

/// A module may relate resources that are in no catalog.
void Graph::add_missing_ends(const Relationship& relationship) {
  for (const ResourceId id : {relationship.source, relationship.target}) {
    if (vertex_of(id) == kNone) add_resource(id, run_[id].type().is_container());
  }
}

void Graph::relate(const Relationship& relationship) {
  add_missing_ends(relationship);
  add_ordering(relationship);
}

void Graph::add_edge_unless_opposed(VertexId source, VertexId target, bool refresh) {
  // One of the two can have an edge for each file of a large tree, so the shorter list is searched.
  const std::vector<uint32_t>& into_source = (*this)[source].in;
  const std::vector<uint32_t>& from_target = (*this)[target].out;
  const std::vector<uint32_t>& shorter = into_source.size() < from_target.size() ? into_source : from_target;
  const bool opposed = std::ranges::any_of(
      shorter, [&](uint32_t edge) { return edges()[edge].source == target && edges()[edge].target == source; });
  if (!opposed && source != target) add_edge(source, target, refresh);
}

void Graph::insert_generated(VertexId maker, const std::vector<Resource*>& made) {
  uint32_t count = 0;
  const auto next_position = [&] {
    std::vector<uint32_t> position = (*this)[maker].position;
    position.push_back(count++);
    return position;
  };
  StringMap<VertexId> by_name;
  std::set<VertexId> members;
  for (Resource* generated : made) {
    const ResourceId id = generated->id();
    if (vertex_of(id) == kNone) {
      add_resource(id, generated->type().is_container(), next_position());
    } else if (vertex_of(id) != maker) {
      reposition(vertex_of(id), next_position());
    }
    by_name[generated->name()] = vertex_of(id);
    members.insert(vertex_of(id));
  }

  // Whatever waited for the maker now waits for all that it made, and hears of their changes.
  const VertexId end = add_vertex((*this)[maker].resource, Role::End, next_position());
  move_edges(maker, end, [&](VertexId target) { return !members.contains(target); });
  for (const VertexId member : members) add_edge_unless_opposed(member, end, true);
  add_edge(maker, end, true);

  for (const VertexId member : members) {
    const std::vector<std::string> names = resource(member).ancestors();
    const std::string* parent = find_where(names, [&](const std::string& name) { return by_name.contains(name); });
    add_edge_unless_opposed(parent != nullptr ? by_name[*parent] : maker, member, false);
  }
}

std::string Graph::path_of(const Cycle& cycle) const {
  std::string path = "(";
  for (const Edge& edge : cycle.edges) path += label(edge.source) + " => ";
  return path + label(cycle.members.front()) + ")";
}

std::string Graph::describe(const std::vector<Cycle>& cycles) const {
  std::string message = fmt::format("Found {}:", counted(cycles.size(), "dependency cycle"));
  for (const Cycle& cycle : cycles) {
    std::string locations;
    std::set<ResourceId> seen;
    for (const Edge& edge : cycle.edges) {
      const Resource& member = resource(edge.source);
      if (member.location().known() && seen.insert(member.id()).second) {
        locations += fmt::format("\n  {} {}", member.reference(), member.location().describe());
      }
    }
    message += fmt::format("\n{}{}", path_of(cycle), locations);
  }
  return message;
}

}  // namespace bunraku::engine
