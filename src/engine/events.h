#pragma once

#include <vector>

#include "engine/pending_refreshes.h"

namespace bunraku::engine {

/// Carries events along the graph's refreshing edges, and refreshes what they reach.
class EventRouter {
 public:
  EventRouter(const Graph& graph, PendingRefreshes& pending, bool noop)
      : graph_(graph), pending_(pending), noop_(noop) {}

  /// Queues the refresh that an earlier run left for a resource, if there is one.
  void resume(VertexId target);
  /// Queues the events of a vertex for its subscribers.
  void publish(VertexId source, const std::vector<Event>& events);
  /// Forgets what was queued for a vertex that is skipped. The refresh stays pending for a later run.
  void drop(VertexId target);
  /// Refreshes a vertex if events await it, and passes that on. `status` is null for the ends of a container.
  void deliver(VertexId target, ResourceStatus* status);

 private:
  struct Queue {
    size_t count = 0;
    bool real = false;  ///< Whether any of them happened outside no-op mode.
  };

  void forward(VertexId source, Queue events);
  void enqueue(VertexId source, VertexId target, Queue events);
  Queue& queue_of(VertexId id);
  bool refresh(VertexId id, ResourceStatus& status, size_t event_count);

  const Graph& graph_;
  PendingRefreshes& pending_;
  bool noop_;
  std::vector<Queue> queues_;
};

}  // namespace bunraku::engine
