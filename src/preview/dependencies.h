#pragma once

#include <string>
#include <vector>

#include "catalog/dependency_graph.h"
#include "compiler/loader.h"

namespace bunraku::preview {

/// With the types that `loader` has.
ResolvedCatalog resolve_catalog(const Catalog& catalog, Loader& loader);

struct RelationshipCycle {
  /// "A => B => A", which starts with the first reference in the alphabet.
  std::string description;
  std::vector<Relationship> steps;
};

/// The cycles that the engine would report. `graph` was made from `relationships`.
std::vector<RelationshipCycle> find_relationship_cycles(const DependencyGraph& graph,
                                                        std::span<const Relationship> relationships,
                                                        FunctionRef<std::string(ResourceId)> reference_of);

}  // namespace bunraku::preview
