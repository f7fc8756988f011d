#pragma once

#include <span>
#include <string>
#include <vector>

#include "catalog/relationships.h"

namespace bunraku {
class Loader;
}

namespace bunraku::preview {

/// With the types that `loader` has.
ResolvedCatalog resolve_catalog(const Catalog& catalog, Loader& loader);

struct RelationshipCycle {
  /// "A => B => A", which starts with the first reference in the alphabet.
  std::string description;
  std::vector<Relationship> steps;
};

/// The cycles that the engine would report. The first two arguments are as for DependencyGraph.
std::vector<RelationshipCycle> find_relationship_cycles(const std::vector<bool>& containers,
                                                        std::span<const Relationship> relationships,
                                                        FunctionRef<std::string(ResourceId)> reference_of);

}  // namespace bunraku::preview
