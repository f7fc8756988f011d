#pragma once

#include <string>
#include <vector>

#include "environment/settings.h"
#include "preview/diff/fleet_difference.h"
#include "preview/options.h"

namespace bunraku::preview {

/// Rules in this file of the working tree apply to every report.
constexpr std::string_view kIgnoreFileName = ".bunraku-diff-ignore";

struct DiffRequest {
  /// None, OLD, OLD and NEW, or a range as git writes it. With `catalogs_directory`, none or NEW.
  std::vector<std::string> revisions;
  std::string catalogs_directory;
  std::vector<std::string> ignore_rules;
  std::vector<std::string> ignore_files;
  bool reads_own_rules = true;  ///< Those of kIgnoreFileName.
};

/// Compiles the nodes on both sides and compares them. Throws Error only if that cannot begin.
FleetDifference diff_fleet(const Settings& settings, const Options& options, const DiffRequest& request);

/// The nodes whose catalogs differ in such a diff, or that compile on only one side; sorted.
std::vector<std::string> affected_nodes(const Settings& settings, const Options& options, const std::string& revision);

}  // namespace bunraku::preview
