#pragma once

#include <cstdint>
#include <vector>

#include "server/access/access_rules.h"

namespace bunraku::server {

/// The rules in a HOCON text registered with `add_source`, in the order in which they apply.
std::vector<AccessRule> read_access_rules(const Settings& settings, uint32_t file);

}  // namespace bunraku::server
