#pragma once

#include "hiera/lookup.h"

namespace bunraku::hiera {

/// One lookup in progress, and what it passes on to the lookups that its values lead to.
struct Search {
  Session& session;
  Caller& caller;
  /// Hashes or undef. Interpolation reads these before and after the scope's variables.
  Value overrides;
  Value defaults;
  /// Started by `hiera()` or the like, perhaps with levels to search first.
  bool classic = false;
  Value extra_levels;
  bool global_only = false;
  /// In a version 3 layer, where variables read as they did in Hiera 3.
  bool version3 = false;
  Explanation* explanation = nullptr;
};

}  // namespace bunraku::hiera
