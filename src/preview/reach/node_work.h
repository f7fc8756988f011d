#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "preview/fleet.h"
#include "preview/problem.h"

namespace bunraku::preview {

/// What is done with each node of one tree, in workers that each have a copy of this.
class NodeWork {
 public:
  /// Both must outlive it.
  NodeWork(const CodeTree& tree, Fleet& fleet) : tree_(tree), fleet_(fleet) {}

  const CodeTree& tree() const { return tree_; }
  /// Call it before a worker starts. Each answer then has a report of its inputs, for `take_inputs`.
  void record_inputs() { records_inputs_ = true; }

  /// Jobs for `perform`: one for `answer`, and one that asks only for a node's identity.
  static std::string compile_job(std::string_view job);
  static std::string identity_job(std::string_view node);
  /// In a worker.
  std::string perform(std::string_view job);

  /// Nothing if the job failed.
  static std::optional<Fingerprint> identity_in(const WorkerPool::Outcome& outcome);
  /// Leaves in `outcome` what `answer` returned. Empty if there is no report.
  std::string take_inputs(WorkerPool::Outcome& outcome) const;

  virtual std::string answer(std::string_view job) = 0;

 protected:
  ~NodeWork() = default;

  /// In a worker. Throws Error if the environment cannot be loaded.
  NodeCompiler& compiler();
  bool has_compiler() const { return compiler_.has_value(); }

 private:
  const CodeTree& tree_;
  Fleet& fleet_;
  bool records_inputs_ = false;
  bool is_quiet_ = false;
  std::optional<InputRecorder> recorder_;
  std::optional<NodeCompiler> compiler_;
};

/// What came of one node's compile, as far as it may be remembered.
struct NodeOutcome {
  /// The pieces that the compile is remembered by. None is secret.
  std::vector<std::string> result;
  /// Those that the result tells of.
  std::vector<Problem> problems;
  /// The name of the Error that ended the compile; empty if none did.
  std::string failure;
  /// False if it had, or needs, the real eyaml values.
  bool is_repeatable = true;
};

}  // namespace bunraku::preview
