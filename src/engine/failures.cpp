#include "engine/failures.h"

namespace bunraku::engine {

FailureTracker::Record& FailureTracker::record_of(VertexId id) {
  records_.resize(graph_.size());
  return records_[id];
}

void FailureTracker::mark_failed(VertexId id) { any_failed_ = record_of(id).failed = true; }

bool FailureTracker::inherit(VertexId id) {
  if (!any_failed_) return false;
  std::vector<VertexId> causes;
  std::set<VertexId> seen;
  for (const uint32_t edge : graph_[id].in) {
    const VertexId source = graph_.edges()[edge].source;
    const Record& record = record_of(source);
    for (const VertexId cause : record.causes) {
      if (seen.insert(cause).second) causes.push_back(cause);
    }
    if (record.failed && seen.insert(source).second) causes.push_back(source);
  }
  record_of(id).causes = std::move(causes);
  return !record_of(id).causes.empty();
}

void FailureTracker::name_causes(VertexId id, std::string_view kind) {
  for (const VertexId cause : record_of(id).causes) {
    if (!named_.insert(cause).second) continue;
    graph_.log(id, log::Level::Notice, fmt::format("{} {} has failures: true", kind, graph_.label(cause)));
  }
}

void FailureTracker::explain_skip(VertexId id) {
  if (graph_[id].role != Graph::Role::Resource) {
    if (merged_) name_causes(id, "Class dependency");
    return;
  }
  if (!merged_) name_causes(id, "Dependency");
  const Resource* container = graph_.resource(id).container();
  if (!merged_ || container == nullptr || record_of(graph_.vertex_of(container->id())).causes.empty())
    return graph_.log(id, log::Level::Warning, "Skipping because of failed dependencies");
  for (const VertexId cause : record_of(graph_.vertex_of(container->id())).causes) {
    if (!warned_of_.insert(cause).second) continue;
    container->log(log::Level::Warning, "Skipping resources in class because of failed class dependencies");
  }
}

}  // namespace bunraku::engine
