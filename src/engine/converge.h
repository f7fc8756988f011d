#pragma once

#include "engine/report.h"
#include "engine/resource.h"
#include "engine/state.h"

namespace bunraku::engine {

/// Reads one resource, syncs what differs unless it is in no-op mode, and audits it. Every change and failure is
/// logged and added to `status`; no Error escapes.
void converge(Resource& resource, ResourceStatus& status, State::Entry& history);

}  // namespace bunraku::engine
