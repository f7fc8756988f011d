#include "engine/pending_refreshes.h"

#include <algorithm>
#include <set>

#include "engine/signals.h"
#include "environment/settings.h"
#include "support/digest.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

/// Not counting the attempt of the run that made the change.
constexpr int64_t kMostStoppedAttempts = 2;

std::string short_digest(std::string_view text) {
  constexpr size_t kLength = 16;
  return hex_digest(Digest::Algorithm::Sha256, text).substr(0, kLength);
}

/// The reference, as JSON can hold it.
std::string log_key(const Resource& resource) {
  return utf8::find_invalid(resource.reference()) ? hex_encode(resource.reference()) : resource.reference();
}

bool refreshes_itself(Resource& resource) { return resource.self_refresh() && !resource.deleting(); }

/// A resource that is in no-op mode only because its run is will want its refresh in a later run.
bool is_always_noop(const Resource& resource) { return resource.noop() && !resource.declared("noop").is_undef(); }

std::string value_digest(Resource& resource, const Value& value) {
  return short_digest(resource.name() + "\n" + ruby_to_s(value));
}

/// A digest of the current value, if reading that value again would prove that the property has not changed. The
/// `ensure` of a type such as file_line proves nothing: it says only whether the line that is now wanted is there.
std::string proof_of_no_change(Resource& resource, Property& property) {
  if (property.sensitive() || (property.name() == "ensure" && resource.declaration().type != "File")) return "";
  const std::string current = value_digest(resource, property.current());
  return current == value_digest(resource, property.desired()) ? "" : current;
}

bool is_wanted_as_it_was(Resource& resource, const CurrentState& reading, const RefreshLog::Cause& cause) {
  return std::ranges::any_of(reading.properties, [&](const auto& property) {
    return property->name().view() == cause.property && property->managed() &&
           value_digest(resource, property->current()) == cause.previous &&
           value_digest(resource, property->desired()) == cause.previous;
  });
}

}  // namespace

PendingRefreshes::PendingRefreshes(Run& run, const Graph& graph, std::string origin)
    : run_(run),
      graph_(graph),
      origin_(std::move(origin)),
      writes_(!origin_.empty()),
      prunes_(writes_ && !run.noop()),
      directory_(run.settings(), "pending_refreshes") {
  if (origin_.empty()) return;
  for (const std::string& path : directory_.list()) {
    try {
      if (std::optional<RefreshLog> log = RefreshLog::read(path)) earlier_.push_back(std::move(*log));
    } catch (const Error& error) {
      log::error("Could not read the refreshes that an earlier run left: " + error.message());
    }
  }
  for (RefreshLog& log : earlier_) {
    if (!prunes_ || !is_own(log)) continue;
    for (const auto& [subscriber, cause] : log.pending()) {
      if (!cause.property.empty()) doubtful_[cause.source].emplace_back(&log, subscriber);
    }
  }
}

PendingRefreshes::Marks& PendingRefreshes::marks_of(VertexId id) {
  marks_.resize(graph_.size());
  return marks_[id];
}

const std::string& PendingRefreshes::origin_digest() {
  if (origin_digest_.empty()) origin_digest_ = short_digest(origin_);
  return origin_digest_;
}

bool PendingRefreshes::subscribes(VertexId subscriber, const Resource& source) const {
  const VertexId start = graph_.vertex_of(source.id());
  if (start == Graph::kNone) return false;
  bool reached = start == subscriber;
  graph_.follow_refreshes(start, [&](VertexId id) {
    reached = reached || id == subscriber;
    return graph_[id].role != Graph::Role::Resource;
  });
  return reached;
}

bool PendingRefreshes::concerns(const RefreshLog& log, VertexId subscriber) {
  const auto found = log.pending().find(log_key(graph_.resource(subscriber)));
  if (found == log.pending().end()) return false;
  if (is_own(log)) return true;
  const Resource* source = run_.find(found->second.source);
  return source != nullptr && subscribes(subscriber, *source);
}

bool PendingRefreshes::awaits(VertexId subscriber) {
  return std::ranges::any_of(earlier_, [&](const auto& log) { return concerns(log, subscriber); });
}

void PendingRefreshes::drop_if_it_stops_runs(VertexId subscriber) {
  Resource& resource = graph_.resource(subscriber);
  if (!prunes_ || resource.noop()) return;
  for (RefreshLog& log : earlier_) {
    const std::string key = log_key(resource);
    if (!concerns(log, subscriber) || log.pending().at(key).attempts < kMostStoppedAttempts) continue;
    resource.log(log::Level::Warning, "Dropping the pending refresh, because three runs in a row were stopped in it");
    log.strike({key});
  }
}

void PendingRefreshes::note_reading(Resource& source, const CurrentState& reading) {
  const auto found = doubtful_.empty() ? doubtful_.end() : doubtful_.find(log_key(source));
  if (found == doubtful_.end()) return;
  for (const auto& [log, subscriber] : found->second) {
    const auto entry = log->pending().find(subscriber);
    if (entry != log->pending().end() && is_wanted_as_it_was(source, reading, entry->second)) {
      log->strike({subscriber});
    }
  }
}

/// Follows refreshing edges through containers, to each vertex that `enter` accepts.
std::vector<VertexId> PendingRefreshes::subscribers_of(VertexId source, bool with_itself,
                                                       FunctionRef<bool(VertexId)> enter) {
  std::vector<VertexId> subscribers;
  const auto reach = [&](VertexId id) {
    if (!enter(id)) return false;
    if (graph_[id].role != Graph::Role::Resource) return true;
    if (!is_always_noop(graph_.resource(id)) && graph_.resource(id).refreshable()) subscribers.push_back(id);
    return false;
  };
  if (with_itself) reach(source);
  graph_.follow_refreshes(source, reach);
  return subscribers;
}

/// So a subscriber that fails in every run does not add a file in every run.
bool PendingRefreshes::is_kept_already(const std::string& subscriber) {
  return std::ranges::any_of(earlier_, [&](const RefreshLog& log) {
    const auto found = log.pending().find(subscriber);
    return found != log.pending().end() && found->second.property.empty() && is_own(log);
  });
}

void PendingRefreshes::keep(const std::vector<std::string>& subscribers, const RefreshLog::Cause& cause) {
  if (subscribers.empty()) return;
  try {
    if (!current_.empty()) return current_.back().add(subscribers, cause);
  } catch (const Error& error) {
    log::debug("Starting another record of pending refreshes: " + error.message());
  }
  try {
    directory_.add([&](const std::string& directory) {
      RefreshLog log = RefreshLog::create(directory, origin_digest());
      try {
        log.add(subscribers, cause);
      } catch (const Error&) {
        log.remove_if_empty();
        throw;
      }
      current_.push_back(std::move(log));
    });
  } catch (Error& error) {
    throw error.prefix(fmt::format("the refresh of {} could not be recorded", subscribers.front()));
  }
}

void PendingRefreshes::announce(VertexId source, bool with_itself, Property* property) {
  std::vector<VertexId> reached;
  const std::vector<VertexId> subscribers = subscribers_of(source, with_itself, [&](VertexId id) {
    if (marks_of(id).announced < 2) reached.push_back(id);
    return marks_of(id).announced < 2;
  });
  std::vector<std::string> provisional;
  std::vector<std::string> certain;
  for (const VertexId id : subscribers) {
    std::string key = log_key(graph_.resource(id));
    if (is_kept_already(key)) continue;
    const auto names_it = [&](const RefreshLog& log) { return log.pending().contains(key); };
    const bool is_first = marks_of(id).announced == 0 && std::ranges::none_of(earlier_, names_it);
    (is_first ? provisional : certain).push_back(std::move(key));
  }
  RefreshLog::Cause cause{.source = log_key(graph_.resource(source))};
  keep(certain, cause);
  if (property != nullptr && !provisional.empty()) {
    cause.previous = proof_of_no_change(graph_.resource(source), *property);
    if (!cause.previous.empty()) cause.property = property->name().str();
  }
  keep(provisional, cause);
  for (const VertexId id : reached) ++marks_of(id).announced;
}

void PendingRefreshes::confirm(VertexId source, bool with_itself) {
  subscribers_of(source, with_itself, [&](VertexId id) { return !std::exchange(marks_of(id).due, true); });
}

void PendingRefreshes::before_change(Resource& source, Property& property) {
  active_type_ = &source.type();
  if (!writes_) return;
  if (contains(batch_, &source)) {
    for (const Resource* member : batch_) {
      if (member == &source) continue;
      announce(graph_.vertex_of(member->id()), false, nullptr);
      batched_.push_back(graph_.vertex_of(member->id()));
    }
  }
  batch_.clear();
  announce(graph_.vertex_of(source.id()), refreshes_itself(source), &property);
}

void PendingRefreshes::after_changes(Resource& source, const ResourceStatus& status) {
  if (!writes_) return;
  const auto is_audit = [](const Event& event) { return event.status == Event::Status::Audit; };
  const bool audited = !run_.noop() && !status.failed && std::ranges::any_of(status.events, is_audit);
  // One property may have changed though another failed. The next run will not see that change again.
  if (status.change_count == 0 && !audited) return;
  confirm(graph_.vertex_of(source.id()), refreshes_itself(source));
  if (audited) announce(graph_.vertex_of(source.id()), false, nullptr);
}

void PendingRefreshes::before_refresh(VertexId subscriber) {
  active_type_ = &graph_.resource(subscriber).type();
  if (!writes_) return;
  announce(subscriber, false, nullptr);
  const std::string key = log_key(graph_.resource(subscriber));
  for (RefreshLog& log : earlier_) {
    if (!concerns(log, subscriber)) continue;
    log.set_attempts(key, std::min(log.pending().at(key).attempts, kMostStoppedAttempts) + 1);
  }
}

void PendingRefreshes::after_failed_refresh(VertexId subscriber) {
  // A shutdown ends the command along with the run.
  if (!writes_ || stop_requested()) return;
  for (RefreshLog& log : earlier_) {
    if (concerns(log, subscriber)) log.set_attempts(log_key(graph_.resource(subscriber)), 0);
  }
}

void PendingRefreshes::after_refresh(VertexId subscriber) {
  if (writes_) confirm(subscriber, false);
  settle(subscriber);
}

void PendingRefreshes::settle(VertexId subscriber) {
  if (!writes_ || graph_.resource(subscriber).noop()) return;
  const std::string key = log_key(graph_.resource(subscriber));
  for (RefreshLog& log : earlier_) {
    if (concerns(log, subscriber)) log.strike({key});
  }
  for (RefreshLog& log : current_) log.strike({key});
}

void PendingRefreshes::drop_abandoned(RefreshLog& log, bool completed) {
  const int64_t lifetime = run_.settings().integer("statettl");
  const bool expired = !is_own(log) && lifetime != 0 && now().tv_sec - log.modified() > lifetime;
  std::set<std::string> abandoned;
  if (expired || (completed && is_own(log))) {
    for (const auto& [subscriber, cause] : log.pending()) abandoned.insert(subscriber);
  }
  for (VertexId id = 0; id < graph_.size() && !expired && !abandoned.empty(); ++id) {
    abandoned.erase(log_key(graph_.resource(id)));
  }
  for (const std::string& subscriber : abandoned) {
    log::notice(fmt::format("Dropping the pending refresh of {}, which {}", subscriber,
                            expired ? "no run has delivered within statettl" : "has left the catalog"));
  }
  log.strike({abandoned.begin(), abandoned.end()});
  log.remove_if_empty();
}

/// One reboot serves every `reboot` resource that was notified; a refresh kept for another would reboot again.
void PendingRefreshes::settle_peers_of_canceller() {
  for (VertexId id = 0; id < graph_.size(); ++id) {
    if (graph_[id].role == Graph::Role::Resource && !graph_[id].done && &graph_.resource(id).type() == active_type_) {
      settle(id);
    }
  }
}

void PendingRefreshes::finish(bool completed) {
  if (!writes_) return;
  if (run_.cancelled()) settle_peers_of_canceller();
  for (const VertexId id : batched_) {
    if (!graph_[id].done) confirm(id, false);
  }
  std::vector<std::string> unneeded;
  for (VertexId id = 0; id < marks_.size(); ++id) {
    if (marks_[id].announced == 0 || marks_[id].due || graph_[id].role != Graph::Role::Resource) continue;
    unneeded.push_back(log_key(graph_.resource(id)));
  }
  for (RefreshLog& log : current_) {
    log.strike(unneeded);
    log.remove_if_empty();
  }
  if (!prunes_) return;
  for (RefreshLog& log : earlier_) drop_abandoned(log, completed);
}

}  // namespace bunraku::engine
