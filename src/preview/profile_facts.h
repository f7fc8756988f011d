#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "facts/facts.h"

namespace bunraku::preview {

Settings with_profile(Settings settings, std::string_view compat);

/// Whether a fact tells which release of Puppet the node has.
bool is_version_fact(std::string_view name);

/// The facts that a node would send if its agent were of the profile of `settings`: with that release's versions, and
/// without legacy facts if it sends none.
Facts facts_under_profile(const Hash& saved, const Settings& settings);
/// The names of the facts that differ between two profiles.
std::vector<std::string> altered_facts(const Hash& saved, const Settings& before, const Settings& after);
/// The facts under the profile `after`, except that those named in `kept` are as under `before`.
Facts partly_upgraded_facts(const Hash& saved, const Settings& before, const Settings& after,
                            const std::vector<std::string>& kept);

}  // namespace bunraku::preview
