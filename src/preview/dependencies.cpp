#include "preview/dependencies.h"

#include <algorithm>
#include <unordered_map>

#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

std::string describe_cycle(const std::vector<Relationship>& steps, FunctionRef<std::string(ResourceId)> reference_of) {
  std::vector<std::string> references;
  for (const Relationship& step : steps) {
    if (step.kind == Relationship::Kind::Contains) continue;
    for (const ResourceId id : {step.source, step.target}) references.push_back(reference_of(id));
  }
  // Classes that only contain each other.
  if (references.empty()) references = strings_of(steps, [&](const auto& step) { return reference_of(step.source); });
  references.erase(std::unique(references.begin(), references.end()), references.end());
  if (references.size() > 1 && references.front() == references.back()) references.pop_back();
  std::rotate(references.begin(), std::min_element(references.begin(), references.end()), references.end());
  references.push_back(references.front());
  return join(references, " => ");
}

}  // namespace

ResolvedCatalog resolve_catalog(const Catalog& catalog, Loader& loader) {
  std::unordered_map<Symbol, const TypeSchema*> schemas;
  const auto find_schema = [&](Symbol type) {
    const auto [entry, is_new] = schemas.try_emplace(type);
    try {
      if (const ResourceSpec* spec = is_new ? loader.find_resource_type(type) : nullptr) entry->second = spec->schema;
    } catch (const Error&) {
      // A catalog of Puppet's is still valid where this tree's version of the type is broken.
    }
    return entry->second;
  };
  return {catalog, find_schema};
}

std::vector<RelationshipCycle> find_relationship_cycles(const DependencyGraph& graph,
                                                        std::span<const Relationship> relationships,
                                                        FunctionRef<std::string(ResourceId)> reference_of) {
  std::vector<RelationshipCycle> found;
  for (const auto& cycle : graph.cycles([&](VertexId id) { return reference_of(graph[id].resource); })) {
    std::vector<Relationship> steps;
    for (const DependencyGraph::Edge& edge : cycle.edges) {
      if (edge.relationship != DependencyGraph::kNone) steps.push_back(relationships[edge.relationship]);
    }
    found.push_back({describe_cycle(steps, reference_of), std::move(steps)});
  }
  return found;
}

}  // namespace bunraku::preview
