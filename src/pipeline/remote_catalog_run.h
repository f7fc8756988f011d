#pragma once

#include <string>
#include <string_view>

#include "pipeline/apply.h"

namespace bunraku {

/// What comes with a catalog that was compiled elsewhere, by a server or for a rollout.
struct Delivery {
  /// Empty for this machine's own name.
  std::string node;
  /// It needs no directory on this machine.
  std::string environment;
  /// The modules' `lib` directories, merged. Empty for the setting `libdir`.
  std::string library_directory;
  /// Their `facts.d` directories, merged. Empty for the setting `pluginfactdest`.
  std::string facts_directory;
};

/// A run that knows only what was delivered: no local environment, module or classifier has a say, and a vendored
/// module only supplies what the delivery lacks. Plugins cannot be unloaded, so a process has one of these at most.
///
///     RemoteCatalogRun run(settings, {.environment = "production", .library_directory = bundle + "/lib"}, files);
///     send(run.facts().all());  // Or:
///     const engine::Report report = run.local().apply(run.read_catalog(json, "the bundle"), true);
///
/// Take a RunLock (run_lock.h) first, to keep clear of the agent.
class RemoteCatalogRun {
 public:
  /// `settings` is copied. `files` answers for `puppet:` sources, and must outlive this.
  RemoteCatalogRun(const Settings& settings, const Delivery& delivery, engine::FileSource& files);

  const std::string& node_name() const { return context_.node_name(); }
  /// This machine's, with the delivered custom and external facts.
  Facts& facts() { return context_.facts(); }
  /// Throws Error naming `origin` if the text is no catalog.
  Catalog read_catalog(std::string_view json, std::string_view origin);
  Catalog read_catalog(const Value& data, std::string_view origin);
  /// The facts as they are after a run has changed the machine.
  Facts gather_facts_again();
  LocalRun& local() { return local_; }

 private:
  Settings settings_;
  NodeContext context_;
  LocalRun local_;
  std::unique_ptr<CustomFacts> later_custom_facts_;
};

}  // namespace bunraku
