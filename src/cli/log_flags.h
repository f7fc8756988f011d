#pragma once

#include "cli/command.h"
#include "support/text.h"

namespace bunraku::cli {

constexpr Flag kLogdestFlag{"logdest", "DESTINATION",
                            "Log to console, syslog or the file at an absolute path; may be repeated", 'l'};

/// The destinations that --logdest names, or else the setting.
inline std::vector<std::string> log_destinations(const Invocation& invocation) {
  if (!invocation.has("logdest")) return invocation.settings.list("logdest");
  std::vector<std::string> names;
  for (const std::string& given : invocation.values("logdest")) {
    for (const std::string_view name : split(given, ",")) names.emplace_back(trim(name));
  }
  return names;
}

}  // namespace bunraku::cli
