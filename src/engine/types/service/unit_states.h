#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/lookahead.h"
#include "support/process.h"

namespace bunraku::engine {

/// Runs one of systemd's programs that changes nothing, and drops its errors.
ProcessResult ask_systemd(const std::vector<std::string>& command);

/// The name, with ".service" unless it has a unit's suffix.
std::string full_unit_name(std::string_view service);

/// The unit that systemctl takes a service's name for. Nothing for a template, a pattern, or a name that it escapes.
std::optional<std::string> plain_unit_name(std::string_view service);

/// What `is-active` would print for each unit that is at rest: "active", "inactive" or "failed".
Lookahead::Answers ask_unit_activity(const std::vector<std::string>& units);

/// What `is-enabled` would print for each unit that is "enabled", "disabled", "masked", "static" or "indirect". For the
/// other states, its exit status depends on systemd's version or on an init script.
Lookahead::Answers ask_unit_enablement(const std::vector<std::string>& units);

}  // namespace bunraku::engine
