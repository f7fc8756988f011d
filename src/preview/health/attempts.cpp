#include "preview/health/attempts.h"

#include "support/ranges.h"

namespace bunraku::health {

Untried::Untried(RunHistory& history, std::span<const RunMark> runs, const std::unordered_set<RunId>& with_failures) {
  if (runs.empty()) return;
  std::unordered_map<RunId, std::string> nodes;
  std::vector<RunId> skipping;
  std::vector<RunId> holding;
  for (Run& run : history.describe(vector_of<RunId>(runs, &RunMark::id))) {
    if (run.reported_failure && run.changes + run.pending + run.skips == 0 && !with_failures.contains(run.id))
      stopped_.insert(run.id);
    if (run.skips > 0) skipping.push_back(run.id);
    if (run.pending > 0) holding.push_back(run.id);
    nodes.emplace(run.id, std::move(run.node));
  }
  const auto read = [&](const std::vector<RunId>& ids, EventKind kind, Titles& titles) {
    history.each_event(ids, kind, [&](const Incident& event) {
      titles[event.run].insert(preview::without_node_name(reference_in(event), nodes[event.run]));
    });
  };
  read(skipping, EventKind::Skip, skipped_);
  read(holding, EventKind::Pending, pending_);
}

bool Untried::has(RunId run, const Form& form) const {
  const auto is_in = [&](const Titles& titles) {
    const StringSet* own = find_value(titles, run);
    return own != nullptr && own->contains(form.title);
  };
  if (form.cause.kind != Finding::Kind::Resource) return false;
  // A failure without a property came before any change, so a no-op run would have had it too.
  return stopped_.contains(run) || is_in(skipped_) || (!form.cause.property.empty() && is_in(pending_));
}

}  // namespace bunraku::health
