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
    {"not", "GLOB", "Leave out nodes with such a name"},
    {"not-class", "NAME", "Leave out nodes with this class"},
    {"not-fact", "PATH=VALUE", "Leave out nodes with this fact"},
    {"not-environment", "NAME", "Leave out nodes in this environment"},
});

/// A command's own flags and then the selectors: `constexpr auto kFlags = with_node_selectors({{"json", "", ".."}});`
/// The selector `--environment` hides the setting of that name.
template <size_t Count>
constexpr auto with_node_selectors(const Flag (&own)[Count]) {
  std::array<Flag, Count + kNodeSelectorFlags.size()> all;
  for (size_t i = 0; i < all.size(); ++i) all.at(i) = i < Count ? own[i] : kNodeSelectorFlags.at(i - Count);
  return all;
}

/// What those flags say, with `names` as the globs: usually the invocation's words.
NodeSelection node_selection(const Invocation& invocation, std::vector<std::string> names);

}  // namespace bunraku::cli
