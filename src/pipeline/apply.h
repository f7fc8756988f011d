#pragma once

#include "engine/report.h"
#include "engine/run.h"
#include "pipeline/local_files.h"
#include "pipeline/node_context.h"

namespace bunraku {

/// The second half of the pipeline on this machine: a run of the engine, with a node's facts, files, functions and
/// Ruby. It writes to the store what the node's role says. The NodeContext must outlive it.
class LocalRun {
 public:
  /// Without `files`, `puppet:///` sources are those of the environment's modules.
  explicit LocalRun(NodeContext& context, engine::FileSource* files = nullptr);

  engine::Run& run() { return run_; }

  /// Names where the catalog comes from, so that pending refreshes go to later runs of the same one. By default that is
  /// the node's own catalog, as an agent or a masterless run gets it.
  void set_origin(std::string origin) { origin_ = std::move(origin); }

  /// Logs how long it took. With `storeconfigs`, a compile that fails is stored as a failed run.
  Catalog compile();
  /// Validates a catalog and applies it, between `prerun_command` and `postrun_command`, then writes the state and
  /// the report. Throws Error, having changed and written nothing, for an invalid resource. Any later failure is
  /// logged, and the report is then not `completed`.
  engine::Report apply(Catalog catalog, bool with_catalog_summary);

  // The steps of `apply`, for an agent, whose report begins earlier and goes elsewhere.
  void load(Catalog catalog, bool with_catalog_summary);
  /// Runs `prerun_command`, applies the resources and writes the state.
  void converge(engine::Report& report);

 private:
  engine::Report new_report() const;
  void store_report(const engine::Report& report);

  NodeContext& context_;
  Stopwatch stopwatch_;
  LocalFiles files_;
  std::unique_ptr<Store> writer_;       ///< Null if nothing is stored.
  std::unique_ptr<Compiler> compiler_;  ///< Deferred values are resolved in its top scope.
  std::unique_ptr<engine::Extensions> extensions_;
  engine::Run run_;
  std::string origin_;
};

/// Runs the command in a setting such as `postrun_command`. False, after an error in the log, if there is one and it
/// fails.
bool run_hook(const Settings& settings, std::string_view setting);

}  // namespace bunraku
