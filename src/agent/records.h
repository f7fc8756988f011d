#pragma once

#include "engine/report.h"
#include "engine/run.h"
#include "engine/state.h"

// The files that a run leaves. Each function logs what it cannot write and carries on: the machine has been changed
// by then, and the other records are still wanted.
namespace bunraku {

/// classes.txt and resources.txt.
void write_catalog_summary(engine::Run& run);

/// state.yaml.
void write_state(const Settings& settings, const engine::State& state);

/// last_run_summary.yaml and, if `report` is set, last_run_report.yaml and whatever the processors in `reports` do.
void publish_report(engine::Run& run, const engine::Report& report);

}  // namespace bunraku
