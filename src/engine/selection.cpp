#include "engine/selection.h"

#include <algorithm>

#include "engine/types/schedule.h"
#include "environment/settings.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

std::vector<Symbol> tags_in_setting(const Settings& settings, std::string_view name) {
  return vector_of<Symbol>(settings.list(name), [](const std::string& tag) { return ascii_lower(trim(tag)); });
}

bool tagged_with_any(const Resource& resource, const std::vector<Symbol>& tags) {
  return std::ranges::find_first_of(resource.tags(), tags) != resource.tags().end();
}

}  // namespace

Selection::Selection(Run& run, State& state)
    : run_(run),
      state_(state),
      tags_(tags_in_setting(run.settings(), "tags")),
      skip_tags_(tags_in_setting(run.settings(), "skip_tags")),
      ignore_schedules_(run.settings().boolean("ignoreschedules")) {}

bool Selection::excluded_by_tags(const Resource& resource) const {
  return tagged_with_any(resource, skip_tags_) || (!tags_.empty() && !tagged_with_any(resource, tags_));
}

Resource* Selection::schedule_of(Resource& resource) const {
  const Value name = resource.declared("schedule");
  if (ignore_schedules_ || !name.truthy() || resource.type().is_container()) return nullptr;
  if (Resource* schedule = run_.find("Schedule", ruby_to_s(name))) return schedule;
  throw Error("schedule-unknown", "Could not find schedule {}, which {} names", ruby_to_s(name), resource.reference())
      .at(resource.location());
}

bool Selection::due(Resource& resource) const {
  Resource* schedule = schedule_of(resource);
  if (schedule == nullptr) return true;
  schedule->resolve_all();
  const time_t last_checked = state_[resource.reference()].checked.value_or(timespec{}).tv_sec;
  return schedule_allows(*schedule, last_checked, now().tv_sec);
}

void Selection::check_schedules() const {
  for (Resource* resource : run_.resources()) {
    if (!excluded_by_tags(*resource)) schedule_of(*resource);
  }
}

}  // namespace bunraku::engine
