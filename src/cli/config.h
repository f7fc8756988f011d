#pragma once

#include <string>
#include <vector>

#include "environment/settings.h"

namespace bunraku::cli {

/// `config print` and `--configprint`: one value alone, or several as `name = value`. No names, or "all", means all.
/// `format` is that of `--render-as`. Returns the exit status.
int print_settings(const Settings& settings, std::vector<std::string> names, std::string_view format = "console");

}  // namespace bunraku::cli
