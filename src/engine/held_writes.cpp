#include "engine/held_writes.h"

#include <algorithm>
#include <utility>

#include "engine/converge.h"
#include "support/ranges.h"

namespace bunraku::engine {

void HeldWrites::hold(Turn turn) {
  provider_ = graph_.resource(turn.id).provider();
  turns_.push_back(turn);
  count_as_finished(turn.id);
}

void HeldWrites::count_as_finished(VertexId id) {
  for (std::vector<VertexId> sources{id}; !sources.empty();) {
    const Graph::Vertex& source = graph_[sources.back()];
    sources.pop_back();
    for (const uint32_t edge : source.out) {
      const VertexId target = graph_.edges()[edge].target;
      ++held_blockers_[target];
      if (release_if_due(target)) sources.push_back(target);
    }
  }
}

void HeldWrites::note_finished(VertexId id) {
  if (empty()) return;
  for (const uint32_t edge : graph_[id].out) {
    const VertexId target = graph_.edges()[edge].target;
    if (release_if_due(target)) count_as_finished(target);
  }
}

bool HeldWrites::release_if_due(VertexId id) {
  const Graph::Vertex& vertex = graph_[id];
  const uint32_t* held = find_value(held_blockers_, id);
  if (held == nullptr || *held < vertex.blockers || !released_.insert(id).second) return false;
  if (vertex.role == Graph::Role::End) return true;
  first_released_ = std::min(first_released_.value_or(vertex.position), vertex.position);
  return false;
}

bool HeldWrites::lets_pass(VertexId id) const {
  if (first_released_ && *first_released_ <= graph_[id].position) return false;
  if (graph_[id].role != Graph::Role::Resource) return true;
  // A Deferred function may read the file.
  Resource& resource = graph_.resource(id);
  return resource.provider() == provider_ && resource.late_parameters() == nullptr;
}

std::vector<HeldWrites::Turn> HeldWrites::write() {
  Provider::Failures failures;
  try {
    if (!empty()) failures = provider_->write_held();
  } catch (const Error& error) {
    for (const Turn& turn : turns_) failures.emplace(&graph_.resource(turn.id), error.summary());
  }
  for (const auto& [id, status] : turns_) {
    const std::string* message = find_value(failures, &graph_.resource(id));
    if (message == nullptr) continue;
    record_evaluation_failure(graph_.resource(id), *status,
                              Error("write-failed", "its changes were not saved: {}", *message));
  }
  held_blockers_.clear();
  released_.clear();
  first_released_.reset();
  return std::exchange(turns_, {});
}

}  // namespace bunraku::engine
