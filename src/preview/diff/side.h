#pragma once

#include <memory>
#include <optional>
#include <string>

#include "catalog/difference/snapshot.h"
#include "compiler/provenance.h"
#include "preview/diff/saved_catalogs.h"
#include "preview/fleet.h"
#include "preview/problem.h"

namespace bunraku::preview {

/// What one side of a diff makes of a node: one or the other.
struct SideResult {
  std::unique_ptr<difference::Snapshot> snapshot;
  std::optional<Problem> problem;
  size_t size = 0;  ///< About how much memory it holds.
};

/// One side of a diff. Its catalogs are made in its workers, each of which has a copy of it.
class Side final : private difference::Surroundings, private Provenance {
 public:
  /// All must outlive it. `catalogs` is null unless Puppet's are the old side; this is that side if it `reads_them`.
  Side(const CodeTree& tree, Fleet& fleet, const SavedCatalogs* catalogs, bool reads_them);

  /// In a worker: the bytes that `unpack` reads.
  std::string answer(const std::string& node);
  static SideResult unpack(WorkerPool::Outcome outcome);

 private:
  std::string snapshot_of(const std::string& node);
  const difference::SourceContent* find_source(std::string_view url) override;
  void secret_opened(const Value& contents) override { opened_secrets.push_back(contents); }

  const CodeTree& tree_;
  Fleet& fleet_;
  const SavedCatalogs* catalogs_;
  bool reads_catalogs_;
  std::optional<NodeCompiler> compiler_;
  StringMap<difference::SourceContent> sources_;
};

}  // namespace bunraku::preview
