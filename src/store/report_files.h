#pragma once

#include <cstdint>
#include <string>

#include "store/uptime.h"

// The YAML files of the report processor `store`, in a directory for each node. No link is followed. A sweep touches
// only files with the names that the processor gives, and logs a directory that it cannot sweep.
namespace bunraku {

/// Returns the path of a node's directory. One that root makes gets the owner of `reportdir`, so that a server on the
/// same machine can write in it and sweep it. Throws Error.
std::string make_report_directory(const std::string& reportdir, const std::string& node);

/// Deletes the files that are older than `report_ttl` in uptime, and returns how many. Those that only the calendar
/// calls so old wait under `.expired`, and come back if the clock does. A node's latest file stays for as long as the
/// store would keep a silent node.
int64_t sweep_report_files(const std::string& reportdir, const Retention& retention, const UptimeLog& uptime,
                           EpochMillis now = epoch_millis());

/// Deletes the old files in the `directory` of a node that runs without a server, before it adds one. The files
/// themselves show the node's uptime. They are looked at only if the directory last changed on another day.
void sweep_own_report_files(const std::string& directory, const Retention& retention);

/// Deletes all of a node's YAML files. False if it has no directory.
bool remove_report_files(const std::string& reportdir, const std::string& node);

}  // namespace bunraku
