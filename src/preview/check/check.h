#pragma once

#include "environment/settings.h"
#include "preview/check/findings.h"
#include "preview/options.h"

namespace bunraku::preview {

/// Checks every file of the working tree, and compiles the nodes; with no facts at all, only the files. Throws Error
/// only if that cannot begin.
Findings check_repository(const Settings& settings, const Options& options);

}  // namespace bunraku::preview
