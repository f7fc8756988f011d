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
///
/// It first restores any file that a killed run left half written. Refreshes that it cannot deliver are kept for the
/// next run with the same `origin`, which names the source of the catalog; with an empty one they are not kept.
void apply_resources(Run& run, State& state, Report& report, const std::string& origin = "");

}  // namespace bunraku::engine
