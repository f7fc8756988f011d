#pragma once

#include <vector>

#include "preview/catalog_diff/ignore_rules.h"
#include "preview/catalog_diff/snapshot.h"
#include "support/string_map.h"

namespace bunraku::preview {

/// Compares the catalogs of any number of nodes. It reads the modules' files that differ.
class Comparer {
 public:
  /// `rules` must outlive it. `before_is_fixed` says that the old catalogs were made once and cannot be made again.
  Comparer(const IgnoreRules& rules, bool before_is_fixed) : rules_(rules), before_is_fixed_(before_is_fixed) {}

  /// Tags, files and lines do not count, nor does the order of a hash's keys.
  std::vector<Change> compare(const SnapshotPair& pair) {
    return pair.before.is_identical(pair.after) ? std::vector<Change>() : compare(pair, pair);
  }
  /// Given an `earlier` compile of both sides, what differs by chance is Unstable and no change.
  std::vector<Change> compare(const SnapshotPair& latest, const SnapshotPair& earlier);

 private:
  class NodeComparison;

  const IgnoreRules& rules_;
  bool before_is_fixed_;
  /// How modules' files and directories differ, by their digests: the same few differ on every node.
  StringMap<std::vector<AttributeChange>> source_changes_;
};

}  // namespace bunraku::preview
