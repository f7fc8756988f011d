#pragma once

// What dnf 4 and dnf 5 print in the C locale.

#include <string>
#include <string_view>
#include <vector>

#include "engine/types/package/rpm.h"

namespace bunraku::engine {

/// The table of `list`, without source packages.
std::vector<PackageBuild> parse_dnf_list(std::string_view output);
/// Adds what `check-update` or `list --obsoletes` printed.
void parse_dnf_updates(std::string_view output, RpmUpdates& updates);

struct DnfGroup {
  std::string id;
  std::string name;
  bool installed = false;
  bool is_environment = false;  ///< A group of groups.
};

/// The output of dnf 4's `group list ids`.
std::vector<DnfGroup> parse_dnf4_groups(std::string_view output);
/// The output of dnf 5's `group list` or `environment list`.
std::vector<DnfGroup> parse_dnf5_groups(std::string_view output, bool are_environments);
/// From `group info`, the packages that installing a group brings, or the groups that an environment does.
std::vector<std::string> parse_dnf_members(std::string_view output);

}  // namespace bunraku::engine
