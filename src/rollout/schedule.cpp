#include "rollout/schedule.h"

#include <algorithm>
#include <set>

#include "pipeline/loaded_environment.h"
#include "store/store.h"
#include "support/child.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/process.h"
#include "support/ranges.h"

namespace bunraku::rollout {
namespace {

std::set<std::string> nodes_of_stage(const Stage& stage, KnownNodes& known, const AffectedNodes& affected) {
  std::set<std::string> names(stage.added.begin(), stage.added.end());
  if (!stage.selection.empty()) {
    for (std::string& name : known.select(stage.selection, affected)) names.insert(std::move(name));
  }
  for (const std::string& name : names) check_host_name(name);
  if (!names.empty()) return names;
  // That a change affects none of a stage's nodes, or that none has failed, is no mistake in the plan.
  const NodeSelection among{stage.selection.names, stage.selection.classes, stage.selection.facts,
                            stage.selection.environments};
  const bool narrowed = !stage.selection.affected_by.empty() || stage.selection.asks_about_runs();
  if (narrowed && !known.select(among).empty()) return names;
  throw Error("no-nodes", "no node matches {}", among.describe())
      .note("nodes are known from the inventory and the store, and their facts only after a first run")
      .note(stage.name.empty() ? "--add NAME runs a node that neither knows"
                               : "'add: NAME' runs a node that neither knows");
}

/// Code is never unloaded, so call this in a child.
void require_extra_classes(const Settings& settings, const Stage& stage, const std::string& environment) {
  std::optional<LoadedEnvironment> code;
  for (size_t i = 0; i < stage.class_locations.size(); ++i) {
    try {
      if (!code) code.emplace(settings, environment);
      code->loader().require_class(stage.extras.classes.entry(i).key.as_string());
    } catch (const Error& error) {
      std::string reason = error.summary();
      for (const Error::Note& note : error.notes()) reason += "; " + note.text;
      throw Error("plan-invalid", "in the environment {}: {}", environment, reason).at(stage.class_locations[i]);
    }
  }
}

void check_extra_classes(const Settings& settings, const StageRun& stage_run) {
  if (stage_run.stage->extras.classes.empty()) return;
  std::set<std::string> environments;
  for (const NodeRun& node : stage_run.nodes) environments.insert(node.environment);
  for (const std::string& environment : environments) {
    call_in_child("the process that looks for the stage's classes", [&] {
      require_extra_classes(settings, *stage_run.stage, environment);
      return std::string();
    });
  }
}

void check_agents_get_extras(const Stage& stage, Store& store) {
  if (stage.extras.empty() || store.has_server()) return;
  throw Error("extras-need-server",
              "agents get a stage's classes and data from a bunraku server that uses this store, and none has")
      .at(stage.extras_location)
      .note("the store is " + store.open())
      .note("run the rollout with the server's setting 'store', or masterless, or classify the nodes in the inventory");
}

std::string environment_of(const Stage& stage, KnownNodes& known, const std::string& node) {
  const auto given = stage.options.settings.find("environment");
  return given != stage.options.settings.end() ? given->second : known.environment(node);
}

}  // namespace

double NodeRun::seconds() const { return started == 0 ? 0 : (ended != 0 ? ended : monotonic_seconds()) - started; }

std::vector<Batch> StageRun::batches() const {
  const size_t total = nodes.size();
  std::vector<Batch> all;
  size_t next = std::min(stage->canary.rounded_up(total), total);
  if (next > 0) all.push_back({0, next, true});
  for (; next < total; next = all.back().end)
    all.push_back({next, std::min(next + stage->batch.rounded_up(total), total)});
  return all;
}

size_t StageRun::count(bool (*test)(NodeState)) const {
  return static_cast<size_t>(std::ranges::count_if(nodes, test, &NodeRun::state));
}

std::vector<std::string> StageRun::names(Batch batch) const { return strings_of(nodes_in(batch), &NodeRun::name); }

Schedule choose_nodes(const Settings& settings, const RolloutPlan& plan, const AffectedNodes& affected) {
  const std::unique_ptr<Store> store = open_store(settings, StoreAccess::Read);
  KnownNodes known(settings, *store);
  Schedule schedule;
  for (const Stage& stage : plan.stages) {
    StageRun& stage_run = schedule.emplace_back(StageRun{&stage});
    located_at(stage.nodes_location, [&] {
      for (const std::string& name : nodes_of_stage(stage, known, affected)) stage_run.nodes.push_back({name});
    });
  }
  return schedule;
}

void prepare_schedule(const Settings& settings, Schedule& schedule) {
  const std::unique_ptr<Store> store = open_store(settings, StoreAccess::Read);
  KnownNodes known(settings, *store);
  for (StageRun& stage_run : schedule) {
    const Stage& stage = *stage_run.stage;
    if (stage_run.ready) continue;
    if (stage.options.connection.transport == Transport::Ssh && !which("ssh")) {
      throw Error("ssh-missing", "there is no ssh in the search path").note("Debian's package is openssh-client");
    }
    if (stage.options.mode == Mode::Agent) {
      check_agents_get_extras(stage, *store);
      continue;
    }
    for (NodeRun& node : stage_run.nodes) node.environment = environment_of(stage, known, node.name);
    // An external classifier may yet put the nodes in another environment.
    if (settings.string("node_terminus") != "exec") check_extra_classes(settings, stage_run);
  }
}

}  // namespace bunraku::rollout
