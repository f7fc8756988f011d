#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/worker_pool.h"
#include "transport/channel.h"

namespace bunraku::rollout {

using transport::Channel;
using transport::Message;

enum class NodeState : uint8_t {
  Waiting,
  // At work.
  Connecting,
  Blocked,  ///< Another run on the node has yet to end.
  Sending,
  Gathering,
  Compiling,
  Applying,
  Checking,
  /// Its run went well, and its checks are to come.
  Converged,
  // Final.
  Done,
  Failed,
  Unreachable,
  TimedOut,
  NotReady,
  /// Skipped because of `agent --disable`. It has not converged, so it counts as a failure does.
  Disabled,
};

/// As the journal and `--json` have it: "not_ready".
std::string_view state_name(NodeState state);
/// For people: "not ready".
std::string state_words(NodeState state);
std::optional<NodeState> state_named(std::string_view name);
inline bool is_at_work(NodeState state) { return state > NodeState::Waiting && state < NodeState::Converged; }
inline bool is_failure(NodeState state) { return state > NodeState::Done; }

/// "1.5s", "2m05s" or "1h02m".
std::string format_seconds(double seconds);

/// What a run did.
struct Tally {
  int64_t changed = 0;  ///< Resources.
  int64_t failed = 0;
  int64_t pending = 0;  ///< Changes that no-op mode held back.

  /// "2 changed, 1 failed", or "no changes".
  std::string describe() const;
};

/// How a piece of work on a node ended, or how far it has come.
struct Outcome {
  NodeState state = NodeState::Waiting;
  std::string detail;
  std::optional<Tally> tally;

  static Outcome disabled(std::string_view reason);
  static Outcome of_error(const Error& error);
  /// For passing from a worker to the rollout.
  std::string pack() const;
  static Outcome unpack(std::string_view bytes);
  /// What became of a worker's job. `last` is the state that the worker reported last.
  static Outcome of_job(const WorkerPool::Outcome& job, NodeState last);
};

}  // namespace bunraku::rollout
