#pragma once

#include "engine/graph.h"

namespace bunraku::engine {

/// For `--graph`: writes resources.dot, relationships.dot and expanded_relationships.dot into `directory`, and
/// cycles.dot if there are cycles.
void write_drawings(const std::string& directory, const Run& run, const ExpandedCatalog& catalog, const Graph& graph,
                    const std::vector<Graph::Cycle>& cycles);

}  // namespace bunraku::engine
