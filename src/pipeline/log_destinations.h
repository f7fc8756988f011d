#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/files.h"
#include "support/log.h"

namespace bunraku {

/// Sends the log where `--logdest` says, for as long as the result exists: "console", "syslog", or the absolute path
/// of a file, which gets a JSON object a line if it ends in .jsonl. With no names it stays on the console.
/// In syslog the lines come from `identity`, which must be a literal, under the facility of that name.
std::vector<std::unique_ptr<log::Sink>> open_log_destinations(const std::vector<std::string>& names,
                                                              const char* identity = "puppet-user",
                                                              std::string_view facility = "daemon");

/// Opens a log to add to, and makes it and its directory if need be. Root does not follow another user's link there:
/// the directory is often that of the account which runs module code. Throws Error.
Descriptor open_log_file(const std::string& path);

/// Throws what `open_log_destinations` would, and leaves the log as it is.
void check_log_destinations(const std::vector<std::string>& names, std::string_view facility);

}  // namespace bunraku
