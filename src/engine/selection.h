#pragma once

#include <vector>

#include "engine/run.h"
#include "engine/state.h"

namespace bunraku::engine {

/// Decides which resources a run leaves out, by `tags`, `skip_tags` and schedules.
class Selection {
 public:
  Selection(Run& run, State& state);

  bool excluded_by_tags(const Resource& resource) const;
  /// Throws Error if the schedule does not exist.
  bool due(Resource& resource) const;
  /// Throws that error now, so that it comes before any change.
  void check_schedules() const;

 private:
  Resource* schedule_of(Resource& resource) const;

  Run& run_;
  State& state_;
  std::vector<Symbol> tags_;
  std::vector<Symbol> skip_tags_;
  bool ignore_schedules_;
};

}  // namespace bunraku::engine
