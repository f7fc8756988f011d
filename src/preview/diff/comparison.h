#pragma once

#include <ctime>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "preview/catalog_diff/comparer.h"
#include "preview/diff/fleet_difference.h"
#include "preview/diff/sieve.h"

namespace bunraku::preview {

/// Runs every node through both sides, a few at a time, and tallies how the catalogs differ.
///
/// A node whose catalogs differ is compiled again on both sides, to tell what the code changes from what chance does.
/// That is spared once each of its changes has held, byte for byte, on other nodes. A node that fails with stand-ins
/// for its eyaml values starts again with the real ones, on both sides.
class Comparison final : private WorkerPool::Task {
 public:
  /// The sides, the rules and the `sieve` must outlive it. `before_is_fixed` says that the old side only reads
  /// catalogs. With no `sieve`, every node is compiled.
  Comparison(Side& before, Side& after, std::vector<std::string> nodes, const IgnoreRules& rules, bool before_is_fixed,
             const Options& options, Sieve* sieve = nullptr);

  FleetDifference run();

 private:
  /// A node that is under way.
  struct Trial {
    SideResult latest[2];
    SideResult earlier[2];
    bool has_real_values = false;
    std::optional<Failure> with_stand_ins;  ///< Why it has them.
    /// While the sieve has it, a side that is not compiled is asked for the node's identity.
    bool is_sifted = false;
    bool is_compiled[2] = {};
    Sieve::Evidence evidence;
    int answers_due = 0;
    int rounds = 0;
    time_t last_second = 0;  ///< When its latest answer came.
  };

  std::string perform(size_t team, std::string_view job) override;
  void start(uint32_t node);
  void ask(uint32_t node, size_t side, bool to_compile);
  void take_outcome(WorkerPool::Outcome outcome);
  void sift(uint32_t node);
  void start_round(uint32_t node);
  void start_ready_nodes();
  void judge(uint32_t node);
  void judge_failure(uint32_t node);
  bool needs_another_round(uint32_t node, const std::vector<Change>& changes);
  void conclude(uint32_t node, NodeDifference difference);

  Side* sides_[2];
  bool before_is_fixed_;
  Sieve* sieve_;
  size_t most_jobs_;
  Comparer comparer_;
  Tally tally_;
  WorkerPool pool_;

  uint32_t started_ = 0;
  uint32_t tallied_ = 0;
  uint32_t compiled_ = 0;
  std::unordered_map<uint32_t, Trial> trials_;
  std::deque<uint32_t> waiting_;  ///< Trials whose next round must fall in a later second.
  size_t waiting_bytes_ = 0;
  std::map<uint32_t, NodeDifference> finished_;  ///< Nodes that ended before a node ahead of them.
  std::unordered_map<size_t, int> times_held_;   ///< By a hash of the change.
  StringSet unstable_;                           ///< The attributes that were unstable on any node.
};

}  // namespace bunraku::preview
