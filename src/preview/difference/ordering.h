#pragma once

#include <string>
#include <vector>

#include "preview/difference/change.h"
#include "preview/difference/ignore_rules.h"
#include "preview/difference/snapshot.h"
#include "support/function_ref.h"

namespace bunraku::difference {

/// The relationships and containment that come and go, the resources that a reordered manifest moves, and new cycles.
/// What an added or removed resource itself says is left to its attributes.
std::vector<Change> compare_ordering(const SnapshotPair& pair, const IgnoreRules& rules);

/// "A => B => A", which starts with the first name in the alphabet wherever the cycle was entered.
std::string describe_cycle(const std::vector<const Link*>& cycle, FunctionRef<std::string(uint32_t)> reference_of);

}  // namespace bunraku::difference
