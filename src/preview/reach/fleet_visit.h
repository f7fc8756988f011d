#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "preview/reach/node_work.h"
#include "preview/reach/reach.h"

namespace bunraku::preview {

/// Gets a result for each node of one tree: from a record that still holds, or else by compiling the node.
class FleetVisit final : private WorkerPool::Task {
 public:
  class Visitor {
   public:
    /// The job for `NodeWork::answer`.
    virtual std::string job_for(const std::string& node) = 0;
    /// What its answer, or its lack of one, comes to.
    virtual NodeOutcome read(WorkerPool::Outcome outcome) = 0;
    /// Once for each node, in any order. `record` is null if the worker reported no inputs.
    virtual void visit(uint32_t node, const std::vector<std::string>& result, const Record* record) = 0;

   protected:
    ~Visitor() = default;
  };

  /// All must outlive it. With no `reach`, every node is compiled.
  FleetVisit(NodeWork& work, Visitor& visitor, Reach* reach, const std::vector<std::string>& nodes,
             const Options& options);

  /// Returns how many nodes were compiled.
  size_t run();

 private:
  std::string perform(size_t /*team*/, std::string_view job) override { return work_.perform(job); }
  void start_compile(uint32_t node);
  void take_identity(uint32_t node, const WorkerPool::Outcome& outcome);
  void take_answer(uint32_t node, WorkerPool::Outcome outcome);

  NodeWork& work_;
  Visitor& visitor_;
  Reach* reach_;
  const std::vector<std::string>& nodes_;
  WorkerPool pool_;
  std::vector<bool> is_compiled_;
  size_t visited_ = 0;
};

}  // namespace bunraku::preview
