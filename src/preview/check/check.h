#pragma once

#include "environment/settings.h"
#include "preview/check/report.h"
#include "preview/options.h"

namespace bunraku::preview {

struct BaselineRequest {
  std::string path;  ///< Empty for no baseline.
  bool update = false;
};

/// Checks every file of the working tree, and compiles the nodes; with no facts at all, only the files. Throws Error
/// only if that cannot begin, or for the baseline.
CheckReport check_repository(const Settings& settings, const Options& options, const BaselineRequest& request = {});

}  // namespace bunraku::preview
