#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "preview/health/sightings.h"
#include "support/string_map.h"

namespace bunraku::health {

/// What some runs did not try. That such a run lacks a resource's failure does not mean that the failure is over.
class Untried {
 public:
  /// `with_failures` has at least those of `runs` in which a resource failed.
  Untried(RunHistory& history, std::span<const RunMark> runs, const std::unordered_set<RunId>& with_failures);

  /// Whether the run applied no catalog, skipped the resource, or held back the change that had failed.
  bool has(RunId run, const Form& form) const;

 private:
  /// Titles as in Form.
  using Titles = std::unordered_map<RunId, StringSet>;

  std::unordered_set<RunId> stopped_;
  Titles skipped_;
  Titles pending_;
};

}  // namespace bunraku::health
