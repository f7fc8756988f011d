#pragma once

#include <string>
#include <string_view>

#include "support/clock.h"
#include "value/value.h"

// How a rollout gives one run of an agent extra classes and data. It files them here under a new id and starts the
// agent with `--job-id`; the agent sends that id with its catalog request. No other run of that agent is affected.
namespace bunraku {

class Store;

/// What is laid over a node's classification for one compile.
struct Extras {
  /// Each class's name, with a Hash of its parameters or undef.
  Hash classes;
  /// Keys for lookups, which beat the inventory and Hiera. Those without `::` are top-scope variables too.
  Hash data;

  bool empty() const { return classes.empty() && data.empty(); }
};

/// For a server, when it starts: says that jobs filed in this store will be handed over.
void note_server(Store& store, std::string_view certname);
bool has_server(Store& store);

/// For a server, at each catalog request. Empty, without a look at the store, for an id that is empty or that another
/// tool made. Throws Error "job-unknown" for an id of ours that is absent, has expired or is another node's: the
/// request must then fail, since the catalog would lack something.
Extras job_extras(Store& store, std::string_view certname, std::string_view job_id);

/// The end of the id of a job that is only a rehearsal; the whole id, if it has no extras. A server stores nothing of
/// such a run, since any manifest can query all that is in the store.
inline constexpr std::string_view kNoopJob = "run-noop";
inline bool is_noop_job(std::string_view job_id) { return job_id.ends_with(kNoopJob); }

/// Returns the job's id.
std::string open_job(Store& store, std::string_view certname, const Extras& extras, EpochMillis expires,
                     bool noop = false);
/// Removes the job, and says whether a server asked for it.
bool close_job(Store& store, std::string_view job_id);

}  // namespace bunraku
