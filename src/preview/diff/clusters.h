#pragma once

#include <vector>

#include "preview/diff/fleet_difference.h"

namespace bunraku::preview {

/// The failures and changes of `difference` as a reviewer counts them, the most important first.
std::vector<Cluster> find_clusters(const FleetDifference& difference);

}  // namespace bunraku::preview
