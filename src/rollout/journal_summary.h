#pragma once

#include <string>
#include <vector>

#include "rollout/progress.h"
#include "support/clock.h"

namespace bunraku::rollout {

/// How far a rollout has come, for an onlooker. Reading it takes no lock and alters nothing.
struct JournalSummary {
  struct Node {
    std::string name;
    /// The last that was recorded. `Connecting` stands for all of its run.
    NodeState state = NodeState::Waiting;
    EpochMillis started = 0;  ///< Both are 0 while it waits.
    EpochMillis updated = 0;
  };

  struct Stage {
    std::string name;         ///< Empty in the journal of an earlier release.
    std::vector<Node> nodes;  ///< Sorted by name.
    bool ready = false;
  };

  std::vector<Stage> stages;
  EpochMillis started = 0;
  EpochMillis updated = 0;
  bool running = false;  ///< Whether a controller holds the journal.

  /// Throws Error if the file cannot be read, or is no journal. A record that makes no sense is passed over.
  static JournalSummary read(const std::string& path);
  bool finished() const { return !stages.empty() && stages.back().ready; }
};

}  // namespace bunraku::rollout
