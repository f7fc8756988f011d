#pragma once

#include <string>
#include <vector>

#include "deploy/r10k_config.h"

namespace bunraku {

/// A branch of a control repository, as an environment.
struct BranchEnvironment {
  const ControlRepository* repository;
  std::string branch;
  std::string commit;
  std::string name;       ///< The branch without `strip_component`.
  std::string directory;  ///< With the prefix, and with underscores for what a name may not hold.

  std::string path() const;
};

/// `name` with an underscore for each character that an environment's name may not hold.
std::string corrected_environment_name(std::string_view name);

/// The environments of every source, as the cache has them or, with `fetch`, as the remotes do. A source that is not
/// cached is fetched either way. Throws Error if a source cannot be fetched, or if two branches would share a
/// directory.
std::vector<BranchEnvironment> list_environments(const Sources& sources, const R10kConfig& config, bool fetch);

}  // namespace bunraku
