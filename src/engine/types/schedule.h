#pragma once

#include <ctime>

#include "engine/resource.h"

namespace bunraku::engine {

/// Whether a `schedule` resource lets a resource that was last checked at `previous` (0 for never) be applied `now`.
bool schedule_allows(const Resource& schedule, time_t previous, time_t now);

}  // namespace bunraku::engine
