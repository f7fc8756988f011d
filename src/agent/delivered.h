#pragma once

#include <string>
#include <string_view>

#include "agent/apply.h"

namespace bunraku {

/// What comes with a catalog that was compiled elsewhere, by a server or for a rollout.
struct Delivery {
  /// Empty for this machine's own name.
  std::string node;
  /// It needs no folder on this machine.
  std::string environment;
  /// The modules' `lib` folders, merged. Empty for the setting `libdir`.
  std::string library_folder;
  /// Their `facts.d` folders, merged. Empty for the setting `pluginfactdest`.
  std::string facts_folder;
};

/// A run that knows only what was delivered: no local environment, module or classifier has a say, and a vendored
/// module only supplies what the delivery lacks. Plugins cannot be unloaded, so a process has one of these at most.
///
///     DeliveredRun run(settings, {.environment = "production", .library_folder = bundle + "/lib"}, files);
///     send(run.facts().all());  // Or:
///     const engine::Report report = run.local().apply(run.read_catalog(json, "the bundle"), true);
///
/// Take a RunLock (run_lock.h) first, to keep clear of the agent.
class DeliveredRun {
 public:
  /// `settings` is copied. `files` answers for `puppet:` sources, and must outlive this.
  DeliveredRun(const Settings& settings, const Delivery& delivery, engine::FileSource& files);

  const std::string& node_name() const { return workspace_.node_name(); }
  /// This machine's, with the delivered custom and external facts.
  Facts& facts() { return workspace_.facts(); }
  /// Throws Error naming `origin` if the text is no catalog.
  Catalog read_catalog(std::string_view json, std::string_view origin);
  Catalog read_catalog(const Value& data, std::string_view origin);
  /// The facts as they are after a run has changed the machine.
  Facts gather_facts_again();
  LocalRun& local() { return local_; }

 private:
  Settings settings_;
  Workspace workspace_;
  LocalRun local_;
  std::unique_ptr<CustomFacts> later_custom_facts_;
};

}  // namespace bunraku
