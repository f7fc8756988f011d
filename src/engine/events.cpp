#include "engine/events.h"

#include <algorithm>

#include "support/text.h"

namespace bunraku::engine {
namespace {

std::string refresh_phrase(size_t count) { return "'refresh' from " + counted(count, "event"); }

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
  const auto is_real = [](const Event& event) { return event.status != Event::Status::Noop; };
  const Queue batch{events.size(), std::ranges::any_of(events, is_real)};
  forward(source, batch);
  Resource& resource = graph_.resource(source);
  if (resource.self_refresh() && !resource.deleting()) enqueue(source, source, batch);
  if (std::ranges::any_of(events, &Event::invalidates_refreshes)) {
    resource.log(log::Level::Info, "Unscheduling refresh on " + resource.reference());
    queue_of(source) = {};
    pending_.settle(source);
  }
}

void EventRouter::drop(VertexId target) {
  if (std::exchange(queue_of(target), {}).count == 0) return;
  graph_.log(target, log::Level::Info, "Unscheduling all events on " + graph_.label(target));
}

/// Whether the refresh succeeded.
bool EventRouter::refresh(VertexId id, ResourceStatus& status, size_t event_count) {
  Resource& resource = graph_.resource(id);
  try {
    pending_.before_refresh(id);
    resource.run().count_change();
    resource.refresh();
  } catch (const Error& error) {
    const std::string message = "Failed to call refresh: " + resource.redact(error.summary());
    resource.log(log::Level::Err, message);
    pending_.after_failed_refresh(id);
    status.failed_to_restart = true;
    status.fail(message);
    return false;
  }
  pending_.after_refresh(id);
  const std::string message = "Triggered " + refresh_phrase(event_count);
  resource.log(log::Level::Notice, message);
  status.add({.name = "refresh", .message = message});
  status.restarted = true;
  return true;
}

void EventRouter::deliver(VertexId target, ResourceStatus* status) {
  const Queue waiting = std::exchange(queue_of(target), {});
  if (waiting.count == 0) return;
  const bool real = waiting.real && !(status != nullptr ? graph_.resource(target).noop() : noop_);
  if (!real) {
    graph_.log(target, log::Level::Notice, "Would have triggered " + refresh_phrase(waiting.count));
  } else if (status != nullptr && !refresh(target, *status, waiting.count)) {
    return;
  }
  forward(target, {1, real});
}

}  // namespace bunraku::engine
