#pragma once

#include <deque>
#include <string>
#include <vector>

#include "engine/graph.h"
#include "engine/journals.h"
#include "engine/refresh_log.h"
#include "engine/report.h"

namespace bunraku::engine {

/// Keeps each refresh on disk from before the change that calls for it until a run has delivered it.
///
/// A run takes over the refreshes of earlier runs that had the same origin. Of the others it takes one only if its own
/// catalog has the same subscription. In no-op mode it writes only for what `noop => false` really changes.
class PendingRefreshes {
 public:
  /// `origin` tells apart the catalogs that share a state directory. If it is empty, nothing is read or kept.
  PendingRefreshes(Run& run, const Graph& graph, std::string origin);

  /// Before anything of a resource runs.
  void start_turn() { active_type_ = nullptr; }
  /// Whether an earlier run left a refresh for this resource.
  bool awaits(VertexId subscriber);
  /// Gives up a refresh in which three runs in a row were stopped. Like a reboot, it would stop every run.
  void drop_if_it_stops_runs(VertexId subscriber);
  /// Forgets what an earlier run announced for a change that it never made and that is no longer wanted.
  void note_reading(Resource& source, const CurrentState& reading);

  /// The first of these resources to change may change the others too.
  void expect_batch(const std::vector<Resource*>& members) { batch_ = members; }
  /// These two throw Error if the refreshes that would follow cannot be kept, and then nothing may be changed.
  void before_change(Resource& source, Property& property);
  void before_refresh(VertexId subscriber);
  /// An audit event comes unannounced, so this throws Error if its refreshes cannot be kept.
  void after_changes(Resource& source, const ResourceStatus& status);
  /// For a change that failed, but left its mark.
  void after_partial_change(Resource& source) { confirm(graph_.vertex_of(source.id()), false); }
  void after_refresh(VertexId subscriber);
  void after_failed_refresh(VertexId subscriber);
  /// The resource needs no refresh any more.
  void settle(VertexId subscriber);

  /// Forgets what was announced for changes that failed. If every resource had its turn, it also forgets subscribers
  /// that have left the catalog.
  void finish(bool completed);

 private:
  struct Marks {
    /// How many announcements have reached the vertex. The first may be withdrawn by a later run, so the second is
    /// written too. No further one is, which keeps the cost of a run linear.
    uint8_t announced = 0;
    /// Whether a change that was made has reached it.
    bool due = false;
  };

  Marks& marks_of(VertexId id);
  const std::string& origin_digest();
  bool is_own(const RefreshLog& log) { return log.origin() == origin_digest(); }
  bool concerns(const RefreshLog& log, VertexId subscriber);
  bool subscribes(VertexId subscriber, const Resource& source) const;
  bool is_kept_already(const std::string& subscriber);
  std::vector<VertexId> subscribers_of(VertexId source, bool with_itself, FunctionRef<bool(VertexId)> enter);
  void announce(VertexId source, bool with_itself, Property* property);
  void confirm(VertexId source, bool with_itself);
  void keep(const std::vector<std::string>& subscribers, const RefreshLog::Cause& cause);
  void drop_abandoned(RefreshLog& log, bool completed);
  void settle_peers_of_canceller();

  Run& run_;
  const Graph& graph_;
  const ResourceType* active_type_ = nullptr;  ///< That of the latest turn, if it has changed or refreshed anything.
  std::string origin_;
  std::string origin_digest_;
  bool writes_;
  /// Whether it may also drop what earlier runs left, for other reasons than a delivery.
  bool prunes_;
  JournalDirectory directory_;
  std::vector<RefreshLog> earlier_;
  /// More than one only if a disk filled up during the run.
  std::deque<RefreshLog> current_;
  /// By source: the subscribers whose earlier refresh rests on a change that may not have been made.
  StringMap<std::vector<std::pair<RefreshLog*, std::string>>> doubtful_;
  std::vector<Marks> marks_;
  std::vector<Resource*> batch_;
  std::vector<VertexId> batched_;
};

}  // namespace bunraku::engine
