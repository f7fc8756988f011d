#pragma once

#include <vector>

#include "preview/catalog_diff/ignore_rules.h"
#include "preview/catalog_diff/snapshot.h"

namespace bunraku::preview {

/// The relationships and containment that come and go, the resources that a reordered manifest moves, and new cycles.
/// What an added or removed resource itself says is left to its attributes.
std::vector<Change> compare_ordering(const SnapshotPair& pair, const IgnoreRules& rules);

}  // namespace bunraku::preview
