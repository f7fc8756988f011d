#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "facts/facts.h"

namespace bunraku::preview {

/// Whether a fact tells which release of Puppet the node has.
bool is_version_fact(std::string_view name);

/// The facts that a node would send if its agent were of the profile of `settings`: with that release's versions, and
/// without legacy facts if it sends none. The facts named in `kept` stay as they are in `saved`.
Facts facts_under_profile(const Hash& saved, const Settings& settings, const std::vector<std::string>& kept = {});

}  // namespace bunraku::preview
