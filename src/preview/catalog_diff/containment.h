#pragma once

#include <vector>

#include "preview/catalog_diff/snapshot.h"

namespace bunraku::preview {

/// Gives each change the classes that contain its resource: in the new catalog, or if it is not there in the old.
void add_containing_classes(const SnapshotPair& pair, std::vector<Change>& changes);

}  // namespace bunraku::preview
