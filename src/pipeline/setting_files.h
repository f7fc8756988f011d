#pragma once

#include "environment/settings.h"

namespace bunraku {

/// Gives each path of puppet.conf that has `{owner = ..., mode = ...}` what that asks for, even in no-op mode. A
/// directory is made if it is absent, and a file is not. Only root sets owners. Throws Error.
void enforce_file_options(const Settings& settings);

}  // namespace bunraku
