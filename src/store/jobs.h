#pragma once

#include <string_view>

#include "value/value.h"

// How a rollout gives one run of an agent extra classes and data. It files them in the Store under a new id and starts
// the agent with `--job-id`; the agent sends that id with its catalog request. No other run of that agent is affected.
namespace bunraku {

/// What is laid over a node's classification for one compile.
struct Extras {
  /// Each class's name, with a Hash of its parameters or undef.
  Hash classes;
  /// Keys for lookups, which beat the inventory and Hiera. Those without `::` are top-scope variables too.
  Hash data;

  bool empty() const { return classes.empty() && data.empty(); }
};

/// The end of the id of a no-op job; the whole id, if it has no extras. A server stores nothing of
/// such a run, since any manifest can query all that is in the store.
inline constexpr std::string_view kNoopJob = "run-noop";
inline bool is_noop_job(std::string_view job_id) { return job_id.ends_with(kNoopJob); }

}  // namespace bunraku
