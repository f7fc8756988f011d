#pragma once

#include <memory>

#include "pipeline/apply.h"
#include "store/store.h"

namespace bunraku {

/// Stores the workspace's facts, and what its inventory says of it.
void keep_node(Store& store, NodeContext& context);

/// Writes a masterless run to the store: all of it with `storeconfigs`, its report alone if `reports` names
/// `puppetdb`, and otherwise nothing.
class RunRecord {
 public:
  /// The workspace must outlive it.
  explicit RunRecord(NodeContext& context);

  /// `LocalRun::compile`. It throws Error if the store cannot be written: others would go on collecting stale exports.
  /// A compile that fails is recorded as a failed run.
  Catalog compile(LocalRun& run);
  /// Stores the report and closes the store. It logs a failure, and does not throw: the machine has been changed by
  /// then.
  void finish(const engine::Report& report);

 private:
  Catalog compile_and_store(LocalRun& run);

  NodeContext& context_;
  const Settings& settings_;
  std::unique_ptr<Store> store_;  ///< Null if nothing is recorded.
};

}  // namespace bunraku
