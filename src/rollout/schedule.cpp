#include "rollout/schedule.h"

#include <algorithm>
#include <set>

#include "store/store.h"
#include "support/clock.h"
#include "support/error.h"

namespace bunraku::rollout {
namespace {

std::set<std::string> nodes_of_stage(const Stage& stage, KnownNodes& known) {
  std::set<std::string> names(stage.added.begin(), stage.added.end());
  if (!stage.selection.empty()) {
    for (std::string& name : known.select(stage.selection)) names.insert(std::move(name));
  }
  for (const std::string& name : names) check_host_name(name);
  if (!names.empty()) return names;
  throw Error("no-nodes", "no node matches {}", stage.selection.describe())
      .note("nodes are known from the inventory and the store, and their facts only after a first run")
      .note(stage.name.empty() ? "--add NAME runs a node that neither knows"
                               : "'add: NAME' runs a node that neither knows");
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
  return static_cast<size_t>(
      std::count_if(nodes.begin(), nodes.end(), [&](const NodeRun& node) { return test(node.state); }));
}

std::vector<std::string> StageRun::names(Batch batch) const {
  std::vector<std::string> all;
  for (size_t i = batch.begin; i < batch.end; ++i) all.push_back(nodes[i].name);
  return all;
}

Schedule choose_nodes(const Settings& settings, const RolloutPlan& plan) {
  const std::unique_ptr<Store> store = open_store(settings, StoreAccess::Read);
  KnownNodes known(settings, *store);
  Schedule schedule;
  for (const Stage& stage : plan.stages) {
    StageRun& stage_run = schedule.emplace_back(StageRun{&stage});
    try {
      for (const std::string& name : nodes_of_stage(stage, known)) stage_run.nodes.push_back({name});
    } catch (Error& error) {
      throw error.at(stage.nodes_location);
    }
  }
  return schedule;
}

}  // namespace bunraku::rollout
