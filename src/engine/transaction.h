#pragma once

#include "engine/report.h"
#include "engine/run.h"
#include "engine/state.h"

namespace bunraku::engine {

/// Applies the resources of a loaded run in order, and records what happens in `report` and `state`.
///
/// A resource that fails holds back only what depends on it. Throws Error, before any change, for a dependency cycle,
/// a failed pre-run check, or a relationship or schedule that does not exist. Once `stop_requested`, what remains is
/// skipped and the report is not `completed`.
void apply_resources(Run& run, State& state, Report& report);

}  // namespace bunraku::engine
