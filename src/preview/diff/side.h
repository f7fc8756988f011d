#pragma once

#include <memory>
#include <optional>
#include <string>

#include "compiler/provenance.h"
#include "pipeline/local_files.h"
#include "preview/catalog_diff/snapshot.h"
#include "preview/diff/saved_catalogs.h"
#include "preview/reach/node_work.h"

namespace bunraku::preview {

/// What one side of a diff makes of a node: a snapshot or a problem.
struct SideResult {
  enum class Status : uint8_t {
    Compiled,
    Failed,
    FailedWithStandIns,  ///< The stand-ins for eyaml values may be the cause.
    LacksKey,            ///< The real eyaml values cannot be had.
  };

  Status status = Status::Failed;
  std::unique_ptr<Snapshot> snapshot;
  std::optional<Problem> problem;
  size_t size = 0;  ///< About how much memory it holds.

  /// For the answer to a job without real values.
  NodeOutcome to_remember() const;
  /// Nothing if the node compiled.
  static std::optional<Problem> remembered_problem(const std::vector<std::string>& result);
};

/// One side of a diff. Its catalogs are made in its workers, each of which has a copy of it.
class Side final : public NodeWork, private SnapshotContext, private Provenance {
 public:
  /// Of the records whose results are those of `SideResult::to_remember`.
  static constexpr std::string_view kPurpose = "diff";

  /// All must outlive it. `catalogs` is null unless Puppet's are the old side; this is that side if it `reads_them`.
  Side(const CodeTree& tree, Fleet& fleet, const SavedCatalogs* catalogs, bool reads_them);

  /// A job for `answer`.
  static std::string job(const std::string& node, bool with_real_values);
  /// In a worker: the bytes that `unpack` reads.
  std::string answer(std::string_view job) override;
  SideResult unpack(WorkerPool::Outcome outcome) const;

 private:
  /// The bytes of a Snapshot, or why there are none.
  struct Compiled {
    std::string snapshot;
    std::optional<Problem> problem;

    std::string ending() const { return problem ? problem->ending() : ""; }
  };

  std::string answer_with_real_values(const std::string& node);
  Compiled compile(const std::string& node);
  std::string snapshot_of(const std::string& node);
  std::optional<std::string> file_in_repository(std::string_view url);
  const SourceContent* find_source(std::string_view url) override;
  Links follow_links(const std::string& directory) override;
  const SourceContent& source_at(const std::string& path);
  void secret_opened(const Value& contents) override { opened_secrets.push_back(contents); }

  const SavedCatalogs* catalogs_;
  bool reads_catalogs_;
  std::optional<LocalFiles> files_;   ///< As the current node sees them.
  StringMap<SourceContent> sources_;  ///< By path.
};

}  // namespace bunraku::preview
