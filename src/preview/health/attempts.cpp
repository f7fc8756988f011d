#include "preview/health/attempts.h"

#include <algorithm>

#include "support/ranges.h"

namespace bunraku::health {

Untried::Untried(RunHistory& history, std::span<const RunMark> runs, const std::unordered_set<RunId>& with_failures) {
  if (runs.empty()) return;
  std::unordered_map<RunId, std::string_view> nodes;
  for (const RunMark& run : runs) nodes.emplace(run.id, run.node);
  std::vector<RunId> ids = vector_of<RunId>(runs, &RunMark::id);
  std::ranges::sort(ids);
  const auto read = [&](EventKind kind, Titles& titles) {
    history.each_event(ids, kind, [&](const Incident& event) {
      titles[event.run].insert(preview::without_node_name(reference_in(event), nodes[event.run]));
    });
  };
  read(EventKind::Skip, skipped_);
  read(EventKind::Pending, pending_);
  std::erase_if(ids, [&](RunId id) { return with_failures.contains(id); });
  for (const Run& run : history.describe(history.perhaps_failed(std::move(ids)))) {
    if (run.reported_failure && run.changes + run.pending + run.skips == 0) stopped_.insert(run.id);
  }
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
