#pragma once

#include "cli/command.h"

namespace bunraku::cli {

constexpr Flag kLogdestFlag{"logdest", "DESTINATION",
                            "Log to console, syslog or the file at an absolute path; may be repeated", 'l'};

/// The destinations that --logdest names, or else the setting.
inline std::vector<std::string> log_destinations(const Invocation& invocation) {
  return invocation.has("logdest") ? invocation.items("logdest") : invocation.settings.list("logdest");
}

}  // namespace bunraku::cli
