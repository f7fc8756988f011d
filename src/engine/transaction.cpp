#include "engine/transaction.h"

#include <algorithm>

#include "catalog/placeholder.h"
#include "engine/converge.h"
#include "engine/drawings.h"
#include "engine/events.h"
#include "engine/failures.h"
#include "engine/files/overwrite.h"
#include "engine/held_writes.h"
#include "engine/provider_uses.h"
#include "engine/selection.h"
#include "engine/signals.h"
#include "environment/settings.h"
#include "support/scoped_value.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

class Transaction {
 public:
  Transaction(Run& run, State& state, Report& report, const ExpandedCatalog& expanded, const std::string& origin)
      : run_(run),
        state_(state),
        report_(report),
        expanded_(expanded),
        graph_(run, expanded),
        selection_(run, state),
        pending_(run, graph_, origin),
        events_(graph_, pending_, run.noop()),
        failures_(graph_, run.settings().boolean("merge_dependency_warnings")),
        providers_(run),
        held_(graph_),
        trace_(run.settings().boolean("evaltrace")) {
    selection_.check_schedules();
    reject_cycles();
  }

  void apply() {
    const ScopedValue published(run_.graph(), &graph_);
    while (!stop_requested() && !run_.cancelled()) {
      const std::optional<VertexId> id = graph_.take();
      if (!held_.empty() && !(id && held_.lets_pass(*id))) {
        if (id) graph_.put_back(*id);
        finish_held_turns();
      } else if (id) {
        take_turn(*id);
      } else if (!retry_unsuitable()) {
        break;
      }
    }
    finish_held_turns();
    log::show_progress("");
    report_.completed = account_for_the_rest();
    pending_.finish(report_.completed && !report_.failed_to_generate && !run_.cancelled());
    providers_.finish(report_);
  }

 private:
  ResourceStatus& new_status(Resource& resource) {
    ResourceStatus& status = report_.statuses.emplace_back(resource);
    if (const Provider* provider = resource.provider()) status.provider = provider->name();
    return status;
  }

  void reject_cycles() {
    const std::vector<Graph::Cycle> cycles = graph_.cycles();
    const bool drawn = run_.settings().boolean("graph");
    const std::string directory = drawn ? run_.settings().string("graphdir") : "";
    if (drawn) write_drawings(directory, run_, expanded_, graph_, cycles);
    if (cycles.empty()) return;
    log::error(graph_.describe(cycles) + (drawn ? "\nThey are drawn in " + directory + "/cycles.dot"
                                                : "\nWith --graph they are drawn for Graphviz"));
    for (const Graph::Cycle& cycle : cycles) {
      for (const VertexId id : cycle.members) {
        if (graph_[id].role != Graph::Role::Resource) continue;
        new_status(graph_.resource(id)).fail("resource is part of a dependency cycle");
      }
    }
    throw Error("dependency-cycle", "One or more resource dependency cycles detected in graph");
  }

  void take_turn(VertexId id) {
    const Graph::Vertex& vertex = graph_[id];
    ResourceStatus* unwritten = nullptr;
    pending_.start_turn();
    if (vertex.role != Graph::Role::Resource) {
      if (!skips(id, failures_.inherit(id))) events_.deliver(id, nullptr);
    } else if (!is_suitable(graph_.resource(id))) {
      unsuitable_.push_back(id);
      return;
    } else {
      resolve_late_values(id);
      if (vertex.blockers > 0) return graph_.put_back(id);
      ResourceStatus& status = apply_resource(id);
      if (graph_.resource(id).holds_write()) unwritten = &status;
    }
    for (const Relationship& relationship : run_.take_added_edges()) graph_.relate(relationship);
    if (unwritten != nullptr) {
      held_.hold({id, unwritten});
    } else {
      graph_.finish(id);
      held_.note_finished(id);
    }
    progressed_ = true;
    ++finished_;
  }

  void finish_held_turns() {
    for (const auto& [id, status] : held_.write()) {
      if (status->failed) {
        failures_.mark_failed(id);
      } else {
        events_.publish(id, status->events);
      }
      graph_.finish(id);
    }
  }

  static bool is_suitable(Resource& resource) {
    try {
      return resource.suitable();
    } catch (const Error& error) {
      resource.log(log::Level::Warning, "Could not choose a provider: " + resource.redact(error.summary()));
      return false;
    }
  }

  static std::string why_unsuitable(Resource& resource) {
    std::string reason;
    try {
      reason = resource.why_unsuitable();
    } catch (const Error& error) {
      reason = error.summary();
    }
    return reason.empty() ? "" : ": " + resource.redact(reason);
  }

  /// A provider may work once other resources have installed what it needs. False if none was waiting for that.
  bool retry_unsuitable() {
    if (unsuitable_.empty()) return false;
    const bool worth_retrying = std::exchange(progressed_, false);
    for (const VertexId id : std::exchange(unsuitable_, {})) {
      if (worth_retrying) {
        graph_.put_back(id);
      } else {
        give_up(id);
      }
    }
    return true;
  }

  void give_up(VertexId id) {
    Resource& resource = graph_.resource(id);
    ResourceStatus& status = new_status(resource);
    failures_.inherit(id);
    if (selection_.excluded_by_tags(resource)) {
      status.skipped = true;
    } else {
      if (const Provider* provider = resource.provider()) {
        resource.log(log::Level::Err, fmt::format("Provider {} is not functional on this host{}",
                                                  provider->name().view(), why_unsuitable(resource)));
      } else if (providerless_.insert(&resource.type()).second) {
        log::error(fmt::format("Could not find a suitable provider for {}{}", resource.type().schema().name.view(),
                               why_unsuitable(resource)));
      }
      status.failed = true;
      failures_.mark_failed(id);
    }
    graph_.finish(id);
  }

  /// The values may show that the resource has to wait for others. A skipped resource's values stay unread.
  void resolve_late_values(VertexId id) {
    Resource& resource = graph_.resource(id);
    const bool partly_related = expanded_.partly_related.contains(&resource);
    if ((resource.late_parameters() == nullptr && !partly_related) || failures_.inherit(id)) return;
    try {
      run_.prepare(resource, [&] {
        if (!selected(resource)) return;
        resource.resolve_all();
        if (partly_related && related_late_.insert(id).second) complete_relationships(resource);
      });
    } catch (const Error& error) {
      resource.fail_at_turn(error);
    }
  }

  void complete_relationships(Resource& resource) {
    for (const Relationship& relationship : resource.automatic_relationships()) {
      if (expanded_.relationships.overrules(relationship)) continue;
      const bool follows = relationship.target == resource.id();
      const ResourceId other = follows ? relationship.source : relationship.target;
      if ((!follows || relationship.kind == Relationship::Kind::Notifies) && graph_.has_begun(other)) {
        throw Error("deferred-too-late", "its relationship to {} needs a Deferred value that came too late for it",
                    run_[other].reference());
      }
      graph_.relate(relationship);
    }
  }

  ResourceStatus& apply_resource(VertexId id) {
    Resource& resource = graph_.resource(id);
    const Stopwatch stopwatch;
    announce(resource);
    if (resource.purging() && expanded_.left_incomplete_by != nullptr) {
      resource.fail_at_turn(Error("purge-unsafe", "not purged, because {} failed to generate what it manages",
                                  expanded_.left_incomplete_by->reference()));
    }
    run_.placeholders().check(resource);
    const bool prefetched = resource.failure() != nullptr || providers_.prefetch(resource);
    const bool dependency_failed = failures_.inherit(id);
    ResourceStatus& status = new_status(resource);
    try {
      const std::optional<std::string> not_generated = generate(id);
      if (!prefetched) status.fail(fmt::format("Prefetch failed for provider '{}'", status.provider.view()));
      if (skips(id, dependency_failed)) {
        status.skipped = true;
      } else if (resource.failure() != nullptr) {
        throw Error(*resource.failure());
      } else if (!prefetched) {
        resource.log(log::Level::Warning, "Skipping because provider prefetch failed");
        status.skipped = true;
      } else {
        resource.resolve_all();  // Its schedule may have come due a moment ago.
        // A neighbour whose schedule cannot be resolved fails at its own turn.
        run_.watch_late_values([&] { offer_batch(id); });
        events_.resume(id);
        converge(resource, status, state_[resource.reference()], pending_);
        if (!status.failed && !resource.holds_write()) events_.publish(id, status.events);
        events_.deliver(id, &status);
        if (not_generated) status.fail(*not_generated);
      }
    } catch (const Error& error) {
      record_evaluation_failure(resource, status, error);
    }
    if (status.failed) failures_.mark_failed(id);
    if (trace_) resource.log(log::Level::Info, fmt::format("Evaluated in {:.2f} seconds", stopwatch.seconds()));
    return status;
  }

  void announce(const Resource& resource) {
    // Files go by too fast to read; anything else may take minutes.
    constexpr double kSecondsBetweenFiles = 0.05;
    if (trace_) {
      resource.log(log::Level::Info,
                   fmt::format("Starting to evaluate the resource ({} of {})", finished_ + 1, graph_.size()));
    }
    if (resource.declaration().type == "File" && since_progress_.seconds() < kSecondsBetweenFiles) return;
    since_progress_ = {};
    log::show_progress(fmt::format("[{:3}%] {}", finished_ * 100 / graph_.size(), resource.reference()));
  }

  bool selected(Resource& resource) const { return !selection_.excluded_by_tags(resource) && selection_.due(resource); }

  /// Whether a vertex is left out; if so, it says why and drops its events.
  bool skips(VertexId id, bool dependency_failed) {
    Resource& resource = graph_.resource(id);
    if (selection_.excluded_by_tags(resource)) {
      graph_.log(id, log::Level::Debug, "Left out by its tags");
    } else if (graph_[id].role == Graph::Role::Resource && !selection_.due(resource)) {
      graph_.log(id, log::Level::Debug, "Not scheduled");
    } else if (dependency_failed) {
      failures_.explain_skip(id);
    } else if (resource.type().is_for_devices()) {
      graph_.log(id, log::Level::Debug, "Skipped, because it is for a remote device");
    } else {
      return false;
    }
    events_.drop(id);
    return true;
  }

  /// Calls `eval_generate`. Gives the message if that or `generate` failed, for another reason than a late value.
  std::optional<std::string> generate(VertexId id) {
    Resource& maker = graph_.resource(id);
    std::optional<std::string> failure;
    if (const auto found = expanded_.generation_failures.find(&maker); found != expanded_.generation_failures.end()) {
      failure = found->second;
    }
    try {
      std::vector<Resource*> made;
      run_.prepare(maker, [&] { made = maker.eval_generate(); });
      if (maker.failure() != nullptr) made.clear();
      for (Resource*& resource : made) resource = &add_generated(maker, *resource);
      run_.placeholders().assign_sources(made);
      if (!made.empty()) graph_.insert_generated(id, made);
    } catch (const Error& error) {
      report_.failed_to_generate = true;
      failure = log_generation_failure(maker, "eval_generate", error);
    }
    if (failure || maker.failure() != nullptr) fail_generated(maker);
    return failure;
  }

  /// What a resource made may be unfinished, like concat's file without its content. Tags can select it alone.
  void fail_generated(const Resource& maker) {
    const auto [first, end] = expanded_.generated.equal_range(&maker);
    for (auto made = first; made != end; ++made) {
      made->second->fail_at_turn(Error("maker-failed", "{}, which generated it, failed", maker.reference()));
    }
  }

  /// Tells a provider that batches which of its resources follow directly and depend on nothing still to come.
  void offer_batch(VertexId first) {
    Provider* provider = graph_.resource(first).provider();
    if (provider == nullptr || batched_.contains(first) || !provider->batches() || !can_batch(first, provider)) return;
    std::vector<Resource*> batch{&graph_.resource(first)};
    std::optional<std::vector<uint32_t>> earliest_released;
    VertexId previous = first;
    const std::vector<VertexId> followers = graph_.ready_while([&](VertexId id) {
      // What the one before releases may come ahead of this one in the manifest.
      for (const uint32_t edge : graph_[previous].out) {
        const Graph::Vertex& released = graph_[graph_.edges()[edge].target];
        if (released.role == Graph::Role::End) continue;
        earliest_released = std::min(earliest_released.value_or(released.position), released.position);
      }
      previous = id;
      return !(earliest_released && *earliest_released < graph_[id].position) && can_batch(id, provider);
    });
    for (const VertexId id : followers) {
      batched_.insert(id);
      batch.push_back(&graph_.resource(id));
    }
    if (batch.size() == 1) return;
    pending_.expect_batch(batch);
    provider->expect(batch);
  }

  bool can_batch(VertexId id, const Provider* provider) {
    Resource& resource = graph_.resource(id);
    return graph_[id].role == Graph::Role::Resource && resource.provider() == provider && !resource.noop() &&
           !resource.awaits_deferred() && resource.failure() == nullptr && selected(resource) &&
           !failures_.inherit(id) && !find_placeholder(resource.declaration());
  }

  /// Gives a status to each resource that had no turn. True if there was none, or if a module wanted it so.
  bool account_for_the_rest() {
    bool complete = true;
    for (VertexId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].done || graph_[id].role != Graph::Role::Resource) continue;
      new_status(graph_.resource(id)).skipped = true;
      complete = false;
    }
    if (complete) return true;
    if (run_.cancelled()) {
      log::info("A resource has stopped the run; the remaining resources were skipped");
      return true;
    }
    log::error(stop_requested() ? "Stopped by a signal; the remaining resources were skipped"
                                : graph_.describe(graph_.cycles()));
    return false;
  }

  Run& run_;
  State& state_;
  Report& report_;
  const ExpandedCatalog& expanded_;
  Graph graph_;
  Selection selection_;
  PendingRefreshes pending_;
  EventRouter events_;
  FailureTracker failures_;
  ProviderUses providers_;
  HeldWrites held_;
  bool trace_;
  bool progressed_ = false;
  size_t finished_ = 0;
  Stopwatch since_progress_;
  std::vector<VertexId> unsuitable_;
  std::set<const ResourceType*> providerless_;
  std::set<VertexId> batched_;
  std::set<VertexId> related_late_;
};

}  // namespace

void apply_resources(Run& run, State& state, Report& report, const std::string& origin) {
  restore_overwritten_files(run);
  const ExpandedCatalog expanded = expand_catalog(run);
  report.failed_to_generate = !expanded.generation_failures.empty() || expanded.left_incomplete_by != nullptr;
  Transaction transaction(run, state, report, expanded, origin);
  if (const Value& version = run.catalog().version; !version.is_undef()) {
    log::info(fmt::format("Applying configuration version '{}'", ruby_to_s(version)));
  }
  transaction.apply();
}

}  // namespace bunraku::engine
