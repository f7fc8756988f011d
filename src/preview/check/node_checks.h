#pragma once

#include <string>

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
/// Throws Error at the first mistake in an ERB template or a Ruby file. It starts Ruby, but runs nothing of the file.
void check_ruby_syntax(const std::string& path);

// Where the compiles do not show the whole fleet's use, these spare whatever the code may yet turn out to use.
void report_unread_keys(Loader& loader, const Survey& survey, const Usage& usage, Findings& findings);
void report_unused_classes(const Survey& survey, const Usage& usage, Findings& findings);

}  // namespace bunraku::preview
