// What can be seen to fail before any node is touched.

#include <algorithm>
#include <set>

#include "pipeline/loaded_environment.h"
#include "rollout/schedule.h"
#include "store/store.h"
#include "support/process.h"
#include "support/worker_pool.h"

namespace bunraku::rollout {
namespace {

/// In a process of its own for each environment, since code is never unloaded.
class ClassFinder final : public WorkerPool::Task {
 public:
  explicit ClassFinder(const Settings& settings) : settings_(settings) {}

  /// Throws Error at `location` if the environment has no such class.
  void require(const std::string& environment, std::string_view name, Location location) {
    if (std::find(environments_.begin(), environments_.end(), environment) == environments_.end()) {
      environments_.push_back(environment);
    }
    const auto team = std::find(environments_.begin(), environments_.end(), environment) - environments_.begin();
    pool_.submit(0, std::string(name), static_cast<size_t>(team));
    std::optional<WorkerPool::Outcome> outcome;
    while (!outcome) outcome = pool_.next();
    if (!outcome->text.empty())
      throw Error("plan-invalid", "in the environment {}: {}", environment, outcome->text).at(location);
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
  std::optional<LoadedEnvironment> code_;
  WorkerPool pool_{*this, {}};
};

void check_extra_classes(const StageRun& stage_run, ClassFinder& finder) {
  std::set<std::string> environments;
  for (const NodeRun& node : stage_run.nodes) environments.insert(node.environment);
  const Stage& stage = *stage_run.stage;
  for (const std::string& environment : environments) {
    for (size_t i = 0; i < stage.class_locations.size(); ++i) {
      finder.require(environment, stage.extras.classes.entry(i).key.as_string(), stage.class_locations[i]);
    }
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

void prepare_schedule(const Settings& settings, Schedule& schedule) {
  const std::unique_ptr<Store> store = open_store(settings, StoreAccess::Read);
  KnownNodes known(settings, *store);
  ClassFinder finder(settings);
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
    if (settings.string("node_terminus") != "exec") check_extra_classes(stage_run, finder);
  }
}

}  // namespace bunraku::rollout
