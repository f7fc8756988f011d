#pragma once

#include <optional>
#include <string>
#include <vector>

#include "environment/settings.h"
#include "preview/check/report.h"
#include "preview/options.h"

namespace bunraku::preview {

struct BaselineRequest {
  std::string path;  ///< Empty for no baseline.
  bool update = false;
};

/// Has classes compiled on operating systems, in place of the nodes.
struct TrialRequest {
  /// Globs; one that starts with `!` rules out what it matches. Without others, the repository says which.
  std::vector<std::string> systems;
  std::vector<std::string> classes;
  /// The path of onceover.yaml, or empty for none. By default the repository's, if it has one.
  std::optional<std::string> onceover;
};

/// Checks every file of the working tree, and compiles the nodes; with no facts at all, only the files. Throws Error
/// only if that cannot begin, or for the baseline.
CheckReport check_repository(Settings settings, Options options, const BaselineRequest& request = {},
                             const std::optional<TrialRequest>& trial_request = {});

}  // namespace bunraku::preview
