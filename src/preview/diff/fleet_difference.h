#pragma once

#include <optional>
#include <span>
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

/// What a failure or a change means to a reviewer, the most important first.
enum class Concern : uint8_t {
  NewFailure,
  NoCatalog,  ///< Failure::State::Unmatched.
  Restart,
  Absence,  ///< A resource's `ensure` becomes `absent` or `purged`.
  Removal,  ///< A resource leaves the catalog.
  Cycle,
  Resource,  ///< Any other is added or changed.
  Recovery,  ///< A node compiles again.
  Container,
  Ordering,
  Unstable,
  OldFailure,
};

constexpr bool is_failure(Concern concern) {
  return concern <= Concern::NoCatalog || concern == Concern::Recovery || concern == Concern::OldFailure;
}

/// Why an upgrade of Puppet brings a failure or a change.
struct UpgradeCause {
  enum class Kind : uint8_t {
    LegacyFacts,
    StrictVariables,
    StrictMode,
    Language,  ///< The arguments of a function, or the name of a node's pattern.
    Version,   ///< The code reads it.
    Other,
    None,  ///< There is no upgrade, or it does not bring this.
  };

  Kind kind = Kind::None;
  std::vector<std::string> facts;  ///< Those that are known to bear on it, sorted.
};

/// Groups of failures or of changes that come from one declaration, and differ only in their values and titles.
struct Cluster {
  enum class Likeness : uint8_t {
    SameEdit,  ///< Several resources change in the very same way.
    Values,    ///< The values, which may be in the titles, are each node's own.
    None,      ///< They differ in more, but are too many to show.
  };

  Concern concern = Concern::Resource;
  /// Positions in a FleetDifference's `failures` or `changes`, by falling number of nodes. The first is the example.
  std::vector<uint32_t> members;
  NodeSet nodes;
  Likeness likeness = Likeness::Values;
  UpgradeCause cause;  ///< Of the example.
};

/// The nodes that any of them has.
NodeSet nodes_in(std::span<const Cluster> clusters);

/// Each distinct change and failure once, with its nodes.
struct FleetDifference {
  struct FailureGroup {
    Failure failure;
    NodeSet nodes;
  };
  struct ChangeGroup {
    Change change;  ///< As it is on the first node, but with the `classes` of all.
    NodeSet nodes;
    bool by_own_name = false;  ///< The other nodes have their own names where the first has its.
  };

  std::string old_label;
  std::string new_label;
  std::vector<std::string> nodes;
  std::vector<FailureGroup> failures;
  /// The attributes of a resource that change on the same nodes are together, and a resource's groups are adjacent.
  std::vector<ChangeGroup> changes;
  std::vector<Cluster> clusters;  ///< Each failure and change is in one. The most important come first.
  NodeSet changed_nodes;
  NodeSet failed_nodes;
  size_t compiled_nodes = 0;  ///< How many were compiled on either side. The change cannot reach the rest.

  std::span<const Cluster> clusters_of(Concern concern) const;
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
