#pragma once

#include <string_view>

#include "cli/command.h"

namespace bunraku::cli {

/// `module install`, `upgrade` and `uninstall`.
int change_modules(const Invocation& invocation, std::string_view action);

}  // namespace bunraku::cli
