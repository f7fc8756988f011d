#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/command.h"
#include "store/selection.h"

namespace bunraku::cli {

inline constexpr auto kNodeSelectorFlags = std::to_array<Flag>({
    {"class", "NAME", "Only nodes with this inventory class, application or Puppet class"},
    {"fact", "PATH=VALUE", "Only nodes with this fact, such as os.family=Debian; != negates"},
    {"environment", "NAME", "Only nodes in this environment"},
    {"status", "STATE", "Only nodes in such a state, such as failed, cached or silent; commas give several"},
    {"since", "TIME", "Only nodes with a run since then, such as 12h or 22:00; --status then asks about those runs"},
    {"until", "TIME", "The same for a run before then"},
    {"not", "GLOB", "Leave out nodes with such a name"},
    {"not-class", "NAME", "Leave out nodes with this class"},
    {"not-fact", "PATH=VALUE", "Leave out nodes with this fact"},
    {"not-environment", "NAME", "Leave out nodes in this environment"},
    {"not-status", "STATE", "Leave out nodes in such a state"},
});

/// A command's own flags and then the selectors: `constexpr auto kFlags = with_node_selectors({{"json", "", ".."}});`
/// The selector `--environment` hides the setting of that name. `reworded` replaces the selectors of the same names.
template <size_t Count>
constexpr auto with_node_selectors(const Flag (&own)[Count], std::initializer_list<Flag> reworded = {}) {
  std::array<Flag, Count + kNodeSelectorFlags.size()> all;
  for (size_t i = 0; i < all.size(); ++i) {
    all.at(i) = i < Count ? own[i] : kNodeSelectorFlags.at(i - Count);
    for (const Flag& flag : reworded) {
      if (flag.name == all.at(i).name) all.at(i) = flag;
    }
  }
  return all;
}

/// What those flags say, with `names` as the globs: usually the invocation's words.
NodeSelection node_selection(const Invocation& invocation, std::vector<std::string> names);

}  // namespace bunraku::cli
