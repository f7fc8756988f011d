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

/// enforced_values.json, by which an agent tells a drift from a change in the catalog. See `State::track_drift`.
Value read_enforced_values(const Settings& settings);
void write_enforced_values(const Settings& settings, const Value& before, const Value& after);

/// A report in its two forms; undef and empty unless `report` is set.
struct LastRun {
  Value data;
  std::string yaml;
};

/// last_run_summary.yaml and, if `report` is set, last_run_report.yaml. The report lacks decrypted values.
LastRun write_last_run(const Settings& settings, const engine::Report& report);
/// The same, and whatever the processors in `reports` do.
void publish_report(engine::Run& run, const engine::Report& report);

// The report processors `store` and `log`, for a server too. `report` is in Puppet's format. These throw Error.
std::string report_as_yaml(const Value& report);
/// The file is named by the minute, as Puppet's are, and further ones in that minute get a number. The caller keeps
/// other writers out of the node's `directory`.
void write_report_file(const std::string& directory, std::string_view yaml);
void log_report(std::string_view node, const Value& report);

}  // namespace bunraku
