#pragma once

#include <array>
#include <string>

#include "cli/command.h"
#include "store/selection.h"

namespace bunraku::cli {

inline constexpr Flag kAffectedByFlag{"affected-by", "REV",
                                      "Only nodes whose catalogs differ between this revision and the working tree"};
inline constexpr Flag kRepositoryFlag{"repository", "DIR", "The control repository, if it is not the working directory",
                                      'C'};
inline constexpr Flag kInstalledModulesFlag{"installed-modules", "",
                                            "Use the modules in the checkout, and not the Puppetfile's"};
inline constexpr Flag kFullFlag{"full", "", "Compile every node, even those that no change can have reached"};

/// Answers the selector `affected_by` with a diff, as those flags and `--facts` say. `invocation` must outlive it.
AffectedNodes affected_nodes_by_diff(const Invocation& invocation);

}  // namespace bunraku::cli
