#include "engine/events.h"

#include <algorithm>

#include "support/plural.h"

namespace bunraku::engine {
namespace {

std::string refresh_phrase(size_t count) { return "'refresh' from " + counted(count, "event"); }

/// Whether it succeeded.
bool refresh_resource(Resource& resource, VertexId id, ResourceStatus& status, size_t event_count,
                      PendingRefreshes& pending) {
  try {
    pending.before_refresh(id);
    resource.run().count_change();
    resource.refresh();
  } catch (const Error& error) {
    const std::string message = "Failed to call refresh: " + resource.redact(error.summary());
    resource.log(log::Level::Err, message);
    pending.after_failed_refresh(id);
    status.failed_to_restart = true;
    status.fail(message);
    return false;
  }
  pending.after_refresh(id);
  const std::string message = "Triggered " + refresh_phrase(event_count);
  resource.log(log::Level::Notice, message);
  status.add({.name = "refresh", .message = message});
  status.restarted = true;
  return true;
}

}  // namespace

EventRouter::Queue& EventRouter::queue_of(VertexId id) {
  queues_.resize(graph_.size());
  return queues_[id];
}

void EventRouter::enqueue(VertexId source, VertexId target, Queue events) {
  const Graph::Vertex& receiver = graph_[target];
  if (receiver.role == Graph::Role::Resource && !graph_.resource(target).refreshable()) return;
  if (receiver.role != Graph::Role::End && log::enabled(log::Level::Info)) {
    graph_.log(source, log::Level::Info, "Scheduling refresh of " + graph_.label(target));
  }
  Queue& queue = queue_of(target);
  queue.count += events.count;
  queue.real = queue.real || events.real;
}

void EventRouter::forward(VertexId source, Queue events) {
  for (const uint32_t index : graph_[source].out) {
    const Graph::Edge& edge = graph_.edges()[index];
    if (edge.refresh) enqueue(source, edge.target, events);
  }
}

void EventRouter::resume(VertexId target) {
  pending_.drop_if_it_stops_runs(target);
  if (!pending_.awaits(target)) return;
  Resource& resource = graph_.resource(target);
  if (!resource.refreshable()) return pending_.settle(target);
  resource.log(log::Level::Info, "Scheduling the refresh that an earlier run did not deliver");
  Queue& queue = queue_of(target);
  queue.count = std::max<size_t>(queue.count, 1);
  queue.real = queue.real || !noop_;
}

void EventRouter::publish(VertexId source, const std::vector<Event>& events) {
  if (events.empty()) return;
  const Queue batch{events.size(), std::any_of(events.begin(), events.end(),
                                               [](const Event& event) { return event.status != Event::Status::Noop; })};
  forward(source, batch);
  Resource& resource = graph_.resource(source);
  if (resource.self_refresh() && !resource.deleting()) enqueue(source, source, batch);
  if (std::any_of(events.begin(), events.end(), [](const Event& event) { return event.invalidates_refreshes; })) {
    resource.log(log::Level::Info, "Unscheduling refresh on " + resource.reference());
    queue_of(source) = {};
    pending_.settle(source);
  }
}

void EventRouter::drop(VertexId target) {
  if (std::exchange(queue_of(target), {}).count == 0) return;
  graph_.log(target, log::Level::Info, "Unscheduling all events on " + graph_.label(target));
}

void EventRouter::deliver(VertexId target, ResourceStatus* status) {
  const Queue waiting = std::exchange(queue_of(target), {});
  if (waiting.count == 0) return;
  Resource& resource = graph_.resource(target);
  const bool real = waiting.real && !(status != nullptr ? resource.noop() : noop_);
  if (!real) {
    graph_.log(target, log::Level::Notice, "Would have triggered " + refresh_phrase(waiting.count));
  } else if (status != nullptr && !refresh_resource(resource, target, *status, waiting.count, pending_)) {
    return;
  }
  forward(target, {1, real});
}

}  // namespace bunraku::engine
