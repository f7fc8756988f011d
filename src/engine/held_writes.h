#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "engine/graph.h"
#include "engine/report.h"

namespace bunraku::engine {

/// The resources whose changes a provider has yet to write, so that one write of a file serves many of its entries.
/// They have had their turns but are not finished, so nothing that depends on them goes ahead or hears of their events.
class HeldWrites {
 public:
  struct Turn {
    VertexId id;
    ResourceStatus* status;
  };

  explicit HeldWrites(const Graph& graph) : graph_(graph) {}

  bool empty() const { return turns_.empty(); }
  /// In place of `Graph::finish`.
  void hold(Turn turn);
  /// After each `Graph::finish`.
  void note_finished(VertexId id);
  /// Whether a vertex may have its turn before the write. It must be the one that would be next anyway, and nothing but
  /// the same provider may look at the machine.
  bool lets_pass(VertexId id) const;
  /// Has the provider write, and fails each resource that is not saved. The caller then finishes the turns.
  std::vector<Turn> write();

 private:
  void count_as_finished(VertexId id);
  /// Whether it is a container's end that has just come to wait for held resources alone.
  bool release_if_due(VertexId id);

  const Graph& graph_;
  Provider* provider_ = nullptr;
  std::vector<Turn> turns_;
  std::map<VertexId, uint32_t> held_blockers_;  ///< How many of a vertex's blockers the write will remove.
  std::set<VertexId> released_;
  std::optional<std::vector<uint32_t>> first_released_;  ///< The position of the first turn that waits for the write.
};

}  // namespace bunraku::engine
