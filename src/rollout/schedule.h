#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rollout/progress.h"
#include "rollout/rollout_plan.h"

namespace bunraku::rollout {

/// One node in one stage.
struct NodeRun {
  std::string name;
  std::string environment;
  NodeState state = NodeState::Waiting;
  std::string detail;
  std::optional<Tally> tally;
  /// Moments of `monotonic_seconds`; 0 if not yet.
  double started = 0;
  double ended = 0;
  /// An earlier rollout started it and never saw the end, so its run may still be going on.
  bool left_running = false;

  double seconds() const;
};

/// Positions among a stage's nodes.
struct Batch {
  size_t begin = 0;
  size_t end = 0;
  bool canary = false;
};

/// A stage with its nodes, and how far they have come.
struct StageRun {
  const Stage* stage = nullptr;
  std::vector<NodeRun> nodes;
  bool ready = false;

  std::vector<Batch> batches() const;
  size_t count(bool (*test)(NodeState)) const;
  std::span<const NodeRun> nodes_in(Batch batch) const { return {nodes.data() + batch.begin, batch.end - batch.begin}; }
  std::vector<std::string> names(Batch batch) const;
  std::vector<std::string> names() const { return names({0, nodes.size()}); }
};

/// Who runs when. The plan must outlive it.
using Schedule = std::vector<StageRun>;

/// Chooses each stage's nodes. Throws Error, with its location, if a stage has none or one that cannot be a host. Only
/// `affected_by` may leave a stage empty.
Schedule choose_nodes(const Settings& settings, const RolloutPlan& plan, const AffectedNodes& affected);
/// Fills in the environments, and throws Error for whatever can be seen to fail without asking a node.
void prepare_schedule(const Settings& settings, Schedule& schedule);

}  // namespace bunraku::rollout
