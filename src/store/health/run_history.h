#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/health/period.h"
#include "store/health/states.h"
#include "support/function_ref.h"
#include "value/value.h"

namespace bunraku::health {

/// Which runs are meant.
struct Scope {
  Period period;
  /// Sorted names, as `KnownNodes::select` gives them; an inactive node's count too. Without them, every active node.
  std::optional<std::vector<std::string>> nodes;
};

/// Means something only to the RunHistory that gave it.
using RunId = int64_t;

/// A run, as far as an index can tell.
struct RunMark {
  RunId id = 0;
  std::string node;
  EpochMillis time = 0;     ///< Its `producer_timestamp`.
  std::string_view state;   ///< One of kRunStates. Empty from `runs_before`.
  bool fell_back = false;   ///< On its cached catalog. A failed run may have done so too.
  bool corrective = false;  ///< Likewise.
};

/// A report without its logs, metrics and events.
struct Run {
  RunId id = 0;
  std::string node;
  std::string hash;
  std::string_view state;  ///< One of kRunStates.
  EpochMillis time = 0;    ///< Its `producer_timestamp`.
  EpochMillis start = 0;   ///< This and `end` are by the node's clock.
  EpochMillis end = 0;
  std::string environment;
  bool reported_failure = false;  ///< Its `status` is failed, which is more than an error in its log.
  bool noop = false;
  bool fell_back = false;
  std::string configuration_version;
  std::string code_id;
  std::string job_id;
  std::string producer;
  /// Its events, by status.
  int64_t changes = 0;
  int64_t failures = 0;
  int64_t pending = 0;
  int64_t skips = 0;

  /// Adds to the count for events of this status.
  void count_events(std::string_view status, int64_t count);
  Hash to_data() const;
};

struct RunCounts {
  EpochMillis start = 0;
  std::array<int64_t, std::size(kRunStates)> by_state{};  ///< In the order of kRunStates.

  int64_t& of(std::string_view state);
};

/// An event, or a line of a log. The views last only for the call that is given them.
struct Incident {
  RunId run = 0;
  std::string_view type;   ///< The resource's. Empty for a line of a log.
  std::string_view title;  ///< For a line of a log, its source.
  std::string_view property;
  std::string_view message;
  std::string_view file;
  int64_t line = 0;
  std::string_view containing_class;
};

enum class EventKind : uint8_t { Failure, Change, Correction, Pending, Skip };
/// The `status` of such events.
std::string_view status_of(EventKind kind);

/// Reads the reports of a store; `Store::history` makes one, which must not outlive the store. Every call blocks and
/// throws as Store's do. All that is text came from a node, and may hold anything.
class RunHistory {
 public:
  virtual ~RunHistory() = default;

  /// One entry for each `step` from the start of the period, which must have both ends and at most 1,000 steps. Without
  /// `scope.nodes` the runs of inactive nodes count too.
  std::vector<RunCounts> count_runs(const Scope& scope, EpochMillis step);
  /// At most `limit`, the latest first; in any of `states`, or in any state if that is empty. With one name in
  /// `scope.nodes`, this is that node's timeline.
  std::vector<Run> runs(const Scope& scope, const std::vector<std::string>& states, int64_t limit);
  /// As an item of `Store::find_reports`, with `state` too. Undef if there is none.
  virtual Value report(std::string_view hash) = 0;

  // What preview/health/findings.h is made from.
  /// The runs in any of `states`, or in any state if that is empty, in no order. With a `limit`, all but that many of
  /// the latest may be left out.
  virtual std::vector<RunMark> marks(const Scope& scope, const std::vector<std::string>& states,
                                     std::optional<int64_t> limit = std::nullopt) = 0;
  /// Throws Error "corrections-unknown" if the store does not keep which changes were corrective.
  virtual void require_corrections() {}
  /// Of every node that has one.
  virtual std::vector<RunId> latest_runs() = 0;
  /// Each node's last `count` runs before `time`: a node's are together, the latest first.
  virtual std::vector<RunMark> runs_before(std::span<const std::string> nodes, EpochMillis time, int64_t count) = 0;
  /// At least those of `runs` that `reported_failure`. It is far cheaper than `describe`.
  virtual std::vector<RunId> perhaps_failed(std::vector<RunId> runs) { return runs; }
  /// In no order. A run that has been swept meanwhile is left out.
  virtual std::vector<Run> describe(std::span<const RunId> runs) = 0;
  /// A run's come together and in their order. `visit` must not use the store.
  virtual void each_event(std::span<const RunId> runs, EventKind kind, FunctionRef<void(const Incident&)> visit) = 0;
  /// The same for the lines of the logs at the level `err` or worse.
  virtual void each_error(std::span<const RunId> runs, FunctionRef<void(const Incident&)> visit) = 0;

 protected:
  /// Fills `steps`, which divide the period. This one counts `marks`.
  virtual void fill_counts(const Scope& scope, EpochMillis step, std::vector<RunCounts>& steps);
};

/// The run in a Hash with the fields of PuppetDB's `reports`, less its id and counts. `logged_errors` is for a Hash
/// that has no `logs`.
Run run_in_report(const Value& report, bool logged_errors = false);
/// Calls `visit` for each item of `logs` at the level `err` or worse.
void each_error_in_logs(RunId run, const Array& logs, FunctionRef<void(const Incident&)> visit);

/// The state of an item of `Store::find_reports`.
std::string_view state_of_report(const Value& report);

}  // namespace bunraku::health
