#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

// The directories on `environmentpath`.

namespace bunraku {

class Settings;

/// Empty if no directory of the path has it. Throws Error for a name that no environment can have.
std::string locate_environment(const Settings& settings, std::string_view name);
/// Sorted, and each once.
std::vector<std::string> environment_names(const Settings& settings);
Error missing_environment(const Settings& settings, std::string_view name);

/// As the environment.conf in `directory` writes it, for a caller that has no Environment yet. Empty if it does not.
std::string environment_conf_value(const std::string& directory, std::string_view name);

}  // namespace bunraku
