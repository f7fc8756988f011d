#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

// A catalog's edges as PuppetDB has them: containment, and what the four metaparameters of relationships say.
namespace bunraku {

/// Each once, as Puppet's PuppetDB terminus sends them. Where the terminus fails the compile, for a reference that it
/// cannot resolve, that edge is left out.
std::vector<CatalogEdge> all_edges(const Catalog& catalog, const CatalogDetails& details);

/// For `catalogs.all_edges`. `ids` has the row of each resource.
Value edges_column(std::span<const CatalogEdge> edges, const Array& ids);

/// For `catalogs.catalog_hash`. Like PuppetDB's it covers the node's name, the resources and the edges, in any order.
/// `digests` has that of each resource's row.
std::string catalog_hash(std::string_view node, std::span<const std::string> digests,
                         std::span<const CatalogEdge> edges);

}  // namespace bunraku
