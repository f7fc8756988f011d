#pragma once

#include "preview/diff/fleet_difference.h"
#include "preview/fleet.h"

namespace bunraku::preview {

/// Gives each failure and change of an upgrade of Puppet its cause. `tree` is the new side, with its modules installed.
///
/// An error may name its cause. Otherwise the first node that has the change is compiled again with some of its facts
/// as they were before the upgrade, which finds a fact wherever it is read: in a hierarchy, a template or Ruby.
void find_upgrade_causes(FleetDifference& difference, const CodeTree& tree, Fleet& fleet, const Options& options);

}  // namespace bunraku::preview
