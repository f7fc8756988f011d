#pragma once

#include <string>
#include <vector>

#include "preview/check/survey.h"
#include "preview/fleet.h"

namespace bunraku::preview {

/// What the nodes' compiles made use of.
struct Usage {
  StringSet keys;
  StringSet classes;
  /// Whether every node of the fleet compiled to its end, so that what is not here is not used.
  bool is_whole = false;
  /// Whether every node was at least begun.
  bool covers_fleet = false;
};

/// Compiles `findings.nodes` and checks the survey's Ruby files, in workers. The keys that the inventory gives the
/// nodes are added to the survey.
Usage check_nodes(const CodeTree& tree, Fleet& fleet, const Site& site, const Options& options, Survey& survey,
                  Findings& findings);

}  // namespace bunraku::preview
