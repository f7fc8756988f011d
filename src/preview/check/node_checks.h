#pragma once

#include "preview/check/findings.h"
#include "preview/check/site.h"
#include "preview/check/usage.h"
#include "preview/fleet.h"

namespace bunraku::preview {

/// Compiles `findings.nodes` in workers.
Usage check_nodes(const CodeTree& tree, Fleet& fleet, const Site& site, const Options& options, Findings& findings);

}  // namespace bunraku::preview
