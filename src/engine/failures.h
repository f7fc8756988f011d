#pragma once

#include <set>
#include <vector>

#include "engine/graph.h"

namespace bunraku::engine {

/// Carries failures down the graph, and tells the user once about each failure that holds something back.
class FailureTracker {
 public:
  /// `merged` is the setting `merge_dependency_warnings`: one warning for a class and not for each resource in it.
  FailureTracker(const Graph& graph, bool merged) : graph_(graph), merged_(merged) {}

  void mark_failed(VertexId id);
  /// Works out which failures a vertex depends on, once all before it are done. True if there are any.
  bool inherit(VertexId id);
  /// Logs that a vertex is skipped because of those failures.
  void explain_skip(VertexId id);

 private:
  struct Record {
    bool failed = false;
    std::vector<VertexId> causes;
  };

  Record& record_of(VertexId id);
  void name_causes(VertexId id, std::string_view kind);

  const Graph& graph_;
  bool merged_;
  bool any_failed_ = false;
  std::vector<Record> records_;
  std::set<VertexId> named_;
  std::set<VertexId> warned_of_;
};

}  // namespace bunraku::engine
