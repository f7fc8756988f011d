#pragma once

// What zypper prints in the C locale.

#include <string_view>
#include <vector>

#include "engine/types/package/rpm.h"

namespace bunraku::engine {

/// The newer builds in the table of `list-updates`.
std::vector<PackageBuild> parse_zypper_updates(std::string_view table);
/// The packages in the table of `search --details`.
std::vector<PackageBuild> parse_zypper_search(std::string_view table);

}  // namespace bunraku::engine
