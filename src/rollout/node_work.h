#pragma once

#include <string>

#include "rollout/progress.h"
#include "rollout/rollout_plan.h"

// What is done for one node. Each blocks, may load Ruby, and so runs in a worker of its own. Each throws
// Error for what keeps it from an outcome: "unreachable", "timed-out" or any other.
namespace bunraku::rollout {

class ProgramCopy;

struct NodeWork {
  const Settings& settings;
  const Stage& stage;
  std::string node;
  /// The one that the node is expected to be in. Its classifier has the last word.
  std::string environment;
  const WorkerPool::Task& task;

  /// Tells the rollout what the worker is doing.
  void enter(NodeState state, std::string detail = "") const {
    task.report_progress(Outcome{state, std::move(detail)}.pack());
  }
};

/// Gathers the node's facts, compiles here, and has the node apply the catalog. `copy` may be null if the stage's
/// nodes are local or it names a program.
Outcome converge_masterless(const NodeWork& work, const ProgramCopy* copy);
/// Runs the node's own agent.
Outcome converge_agent(const NodeWork& work);
/// Goes through the stage's checks that are, or are not, for `once`. The outcome is Done or NotReady.
Outcome await_readiness(const NodeWork& work, bool once);

/// What an agent printed, as entries of the log and the figures of `--summarize`.
struct AgentOutput {
  std::vector<log::Entry> entries;
  Tally tally;

  static AgentOutput parse(std::string_view text);
};

/// Logs a node's `entries` as `censor` leaves them when they are the logs of its `report`. A node cannot tell a
/// decrypted eyaml value from any other string, and what a controller prints is often kept by a CI job.
void write_censored_log(std::vector<log::Entry> entries, Hash report, FunctionRef<Value(const Value&)> censor);

}  // namespace bunraku::rollout
