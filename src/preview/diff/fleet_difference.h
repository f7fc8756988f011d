#pragma once

#include <optional>
#include <string>
#include <vector>

#include "preview/catalog_diff/change.h"
#include "preview/grouping.h"
#include "preview/problem.h"

namespace bunraku::preview {

/// Why a node's two catalogs could not be compared.
struct Failure {
  enum class State : uint8_t {
    Starts,     ///< It compiled before.
    Continues,  ///< It failed before too.
    Unmatched,  ///< Puppet's catalog is missing or unreadable.
    Ends,       ///< It compiles now, and `problem` is the old one.
  };

  State state = State::Starts;
  Problem problem;
};

/// What comparing one node came to.
struct NodeDifference {
  std::optional<Failure> failure;
  std::vector<Change> changes;
};

/// Each distinct change and failure once, with its nodes.
struct FleetDifference {
  struct FailureGroup {
    Failure failure;
    NodeSet nodes;
  };
  struct ChangeGroup {
    Change change;  ///< As it is on the first node.
    NodeSet nodes;
    bool by_own_name = false;  ///< The other nodes have their own names where the first has its.
  };

  std::string old_label;
  std::string new_label;
  std::vector<std::string> nodes;
  std::vector<FailureGroup> failures;
  /// The attributes of a resource that change on the same nodes are together, and a resource's groups are adjacent.
  std::vector<ChangeGroup> changes;
  NodeSet changed_nodes;
  NodeSet failed_nodes;
  size_t compiled_nodes = 0;  ///< How many were compiled on either side. The change cannot reach the rest.
  bool is_upgrade = false;    ///< Whether the sides stand in for two releases of Puppet.

  /// 1 if a node fails, or else 2 if one changes, or else 0. A node that fails on both sides counts only if
  /// `old_failures_count`, or if no node compiles.
  int exit_status(bool old_failures_count) const;
};

/// All that makes two changes the same. The lines around those that change, and their numbers, do not count.
std::string identity_of(const Change& change);

/// Gathers a FleetDifference. It grows with the distinct changes, and by only a number for each node that has one.
class Tally {
 public:
  explicit Tally(std::vector<std::string> nodes) {
    result_.compiled_nodes = nodes.size();
    result_.nodes = std::move(nodes);
  }

  const std::vector<std::string>& nodes() const { return result_.nodes; }
  /// Nodes must come in their order.
  void add(uint32_t node, NodeDifference difference);
  FleetDifference finish();

 private:
  FleetDifference result_;
  Grouping failure_groups_;
  Grouping change_groups_;
};

}  // namespace bunraku::preview
