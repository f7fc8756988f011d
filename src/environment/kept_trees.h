#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "environment/tree_change.h"

// The versions of a root that deploys have replaced while runs held leases on them (code_version.h).
//
// Each is a directory among the deploys' records, made of hard links. Only an environment from a control repository is
// kept whole, because any other root may be /etc or a home. There, each entry at the top that no deploy has touched is
// a *stand-in*: a symbolic link to the entry itself.
namespace bunraku {

/// For one root. Beyond that the oldest goes, leased or not.
constexpr size_t kMostKeptTrees = 32;

/// Where that version of `root` is, if it is kept. The directory has the root's own name.
std::optional<std::string> find_kept_tree(const std::string& root, const std::string& stamp);
/// Where a root that a deploy has removed waits for its leases to end.
std::string removed_tree_path(const std::string& root);
/// Whether the entry `name` at the top of a kept tree is a stand-in.
bool is_stand_in(const std::string& root, const std::string& kept, std::string_view name);

// The caller of these must be the only one that is changing `root`.

/// Before `moves` are made, puts out of their reach every version that is leased. One that cannot be kept is
/// discarded with a warning, and its runs fail.
void keep_leased_trees(const std::string& root, const std::vector<TreeMove>& moves);
/// Removes the kept versions whose leases have ended, and returns whether any remain.
bool discard_unleased_trees(const std::string& root);

}  // namespace bunraku
