#include "rollout/schedule.h"

#include <algorithm>
#include <set>

#include "agent/code_base.h"
#include "rollout/connection.h"
#include "store/store.h"
#include "support/clock.h"
#include "support/plural.h"
#include "support/process.h"
#include "support/text.h"
#include "support/worker_pool.h"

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

/// In a process of its own for each environment, since code is never unloaded.
class ClassFinder final : public WorkerPool::Task {
 public:
  explicit ClassFinder(const Settings& settings) : settings_(settings) {}

  /// Throws Error at `place` if the environment has no such class.
  void require(const std::string& environment, std::string_view name, Location place) {
    if (std::find(environments_.begin(), environments_.end(), environment) == environments_.end()) {
      environments_.push_back(environment);
    }
    const auto team = std::find(environments_.begin(), environments_.end(), environment) - environments_.begin();
    pool_.submit(0, std::string(name), static_cast<size_t>(team));
    std::optional<WorkerPool::Outcome> outcome;
    while (!outcome) outcome = pool_.next();
    if (!outcome->text.empty())
      throw Error("plan-invalid", "in the environment {}: {}", environment, outcome->text).at(place);
  }

  std::string perform(size_t team, std::string_view name) override {
    try {
      if (!code_) code_.emplace(settings_, environments_.at(team));
      code_->loader().require_class(name);
      return "";
    } catch (const Error& error) {
      std::string text = error.summary();
      for (const Error::Note& note : error.notes()) text += "; " + note.text;
      return text;
    }
  }

 private:
  const Settings& settings_;
  std::vector<std::string> environments_;
  std::optional<CodeBase> code_;
  WorkerPool pool_{*this, {}};
};

void check_extra_classes(const StageTurn& turn, ClassFinder& finder) {
  std::set<std::string> environments;
  for (const NodeTurn& node : turn.nodes) environments.insert(node.environment);
  const Stage& stage = *turn.stage;
  for (const std::string& environment : environments) {
    for (size_t i = 0; i < stage.class_places.size(); ++i) {
      finder.require(environment, stage.extras.classes.entry(i).key.as_string(), stage.class_places[i]);
    }
  }
}

void check_agents_get_extras(const Settings& settings, const Stage& stage, Store& store) {
  if (stage.extras.empty() || has_server(store)) return;
  const std::string location = settings.string("store");
  throw Error("extras-need-server",
              "agents get a stage's classes and data from a bunraku server that uses this store, and none has")
      .at(stage.extras_place)
      .note("the store is " + (is_postgresql_url(location) ? store.database().name() : location))
      .note("run the rollout with the server's setting 'store', or masterless, or classify the nodes in the inventory");
}

std::string environment_of(const Stage& stage, KnownNodes& known, const std::string& node) {
  const auto given = stage.access.settings.find("environment");
  return given != stage.access.settings.end() ? given->second : known.environment(node);
}

std::string describe_stage(const StageTurn& turn) {
  const Stage& stage = *turn.stage;
  std::string text = fmt::format("{}, {} {}", counted(turn.nodes.size(), "node"),
                                 stage.access.mode == Mode::Agent ? "as agents" : "masterless",
                                 stage.access.transport == Transport::Ssh ? "over ssh" : "on this machine");
  const size_t tolerated = stage.tolerate.rounded_down(turn.nodes.size());
  if (tolerated > 0 && !stage.name.empty()) text += ", tolerating " + counted(tolerated, "failure");
  text += "\n";
  for (const auto& [label, entries] :
       {std::pair("classes", &stage.extras.classes), std::pair("data", &stage.extras.data)}) {
    std::vector<std::string> keys;
    for (const auto& [key, value] : *entries) keys.emplace_back(key.as_string());
    if (!keys.empty()) text += fmt::format("  {}: {}\n", label, join(keys, ", "));
  }
  size_t number = 0;
  for (const Batch batch : turn.batches()) {
    text += fmt::format("  batch {}{}: {}\n", ++number, batch.canary ? " (canary)" : "", join(turn.names(batch), " "));
  }
  for (const Check& check : stage.checks) {
    text += fmt::format("  after {}: {}, within {}\n", check.once ? "the last batch" : "each batch", check.describe(),
                        format_seconds(check.timeout));
  }
  return text;
}

}  // namespace

double NodeTurn::seconds() const { return started == 0 ? 0 : (ended != 0 ? ended : monotonic_seconds()) - started; }

std::vector<Batch> StageTurn::batches() const {
  const size_t total = nodes.size();
  std::vector<Batch> all;
  size_t next = std::min(stage->canary.rounded_up(total), total);
  if (next > 0) all.push_back({0, next, true});
  for (; next < total; next = all.back().end)
    all.push_back({next, std::min(next + stage->batch.rounded_up(total), total)});
  return all;
}

size_t StageTurn::count(bool (*test)(NodeState)) const {
  return static_cast<size_t>(
      std::count_if(nodes.begin(), nodes.end(), [&](const NodeTurn& node) { return test(node.state); }));
}

std::vector<std::string> StageTurn::names(Batch batch) const {
  std::vector<std::string> all;
  for (size_t i = batch.begin; i < batch.end; ++i) all.push_back(nodes[i].name);
  return all;
}

Schedule choose_nodes(const Settings& settings, const Plan& plan) {
  const std::unique_ptr<Store> store = open_store(settings, StoreAccess::Read);
  KnownNodes known(settings, *store);
  Schedule schedule;
  for (const Stage& stage : plan.stages) {
    StageTurn& turn = schedule.emplace_back(StageTurn{&stage});
    try {
      for (const std::string& name : nodes_of_stage(stage, known)) turn.nodes.push_back({name});
    } catch (Error& error) {
      throw error.at(stage.nodes_place);
    }
  }
  return schedule;
}

void prepare_schedule(const Settings& settings, Schedule& schedule) {
  const std::unique_ptr<Store> store = open_store(settings, StoreAccess::Read);
  KnownNodes known(settings, *store);
  ClassFinder finder(settings);
  for (StageTurn& turn : schedule) {
    const Stage& stage = *turn.stage;
    if (turn.ready) continue;
    if (stage.access.transport == Transport::Ssh && !which("ssh")) {
      throw Error("ssh-missing", "there is no ssh in the search path").note("Debian's package is openssh-client");
    }
    if (stage.access.mode == Mode::Agent) {
      check_agents_get_extras(settings, stage, *store);
      continue;
    }
    for (NodeTurn& node : turn.nodes) node.environment = environment_of(stage, known, node.name);
    // An external classifier may yet put the nodes in another environment.
    if (settings.string("node_terminus") != "exec") check_extra_classes(turn, finder);
  }
}

std::string describe_schedule(const Schedule& schedule) {
  std::string text;
  for (size_t i = 0; i < schedule.size(); ++i) {
    const std::string& name = schedule[i].stage->name;
    if (!name.empty()) text += fmt::format("{}Stage {} of {}, {}: ", i > 0 ? "\n" : "", i + 1, schedule.size(), name);
    text += describe_stage(schedule[i]);
  }
  return text;
}

Value schedule_to_data(const Schedule& schedule) {
  Array stages;
  for (const StageTurn& turn : schedule) {
    Array batches;
    for (const Batch batch : turn.batches()) batches.push_back(Value::strings(turn.names(batch)));
    std::vector<std::string> checks;
    checks.reserve(turn.stage->checks.size());
    for (const Check& check : turn.stage->checks) checks.push_back(check.describe());
    Hash stage;
    stage.set("name", Value::string(turn.stage->name))
        .set("mode", Value::string(turn.stage->access.mode == Mode::Agent ? "agent" : "masterless"))
        .set("batches", Value::array(std::move(batches)))
        .set("checks", Value::strings(checks));
    stages.push_back(Value::hash(std::move(stage)));
  }
  return Value::array(std::move(stages));
}

}  // namespace bunraku::rollout
