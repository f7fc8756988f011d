#pragma once

#include <string_view>
#include <vector>

#include "preview/catalog_diff/snapshot.h"

namespace bunraku::preview {

/// Whether a change of this attribute makes a node do something, and not only do things another way.
bool changes_the_node(std::string_view type, std::string_view attribute);

/// The running services that are refreshed if `causes` send events, each with the first cause that reaches it. A cause
/// is a resource of the new catalog, or one that only the old has.
std::vector<Change> find_restarts(const SnapshotPair& pair, const std::vector<std::string_view>& causes);

}  // namespace bunraku::preview
