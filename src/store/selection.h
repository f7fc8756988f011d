#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace bunraku {

/// Which nodes are meant. A node must have every class and fact, and match one of the names and one of the
/// environments, if any are given. An entry that starts with `!` rules out the nodes that it matches.
struct NodeSelection {
  std::vector<std::string> names;  ///< Globs.
  /// Each an inventory class, an application, or a class of the node's last catalog.
  std::vector<std::string> classes;
  std::vector<std::string> facts;  ///< `os.family=Debian`, `os.family!=Debian`, or a path alone for any value.
  std::vector<std::string> environments;
  /// Revisions of the code, since each of which the node's catalog must have changed. None can be negated.
  std::vector<std::string> affected_by;
  /// Lists of `health::kNodeStates`, with commas. The node must be in one of those that are not negated.
  std::vector<std::string> states;
  /// For `health::Period::parse`. With either, the node must have had a run in the period, and `states` asks for a run
  /// in the period that was in that state.
  std::string since;
  std::string until;

  /// Whether it says nothing, and so means every node.
  bool empty() const {
    return names.empty() && classes.empty() && facts.empty() && environments.empty() && affected_by.empty() &&
           !asks_about_runs();
  }
  bool asks_about_runs() const { return !states.empty() || !since.empty() || !until.empty(); }

  /// From a Hash with the keys `name`, `class`, `fact`, `environment`, `affected_by` and `status`, each a string or a
  /// list
  /// (`fact` may be a map too); `not`, a Hash of the same; and `since` and `until`. A string or a list alone gives
  /// names. Throws Error, without a location.
  static NodeSelection from_data(const Value& data);
  /// What `from_data` reads back.
  Value to_data() const;
  /// As flags of `nodes`, for messages.
  std::string describe() const;
};

/// What a selector's dotted `path` leads to, or undef. `fact` is the top-level fact that its first step names.
Value part_of_fact(Value fact, const Array& path);

/// Those of the nodes `among` whose catalogs have changed since a revision, sorted. Throws Error.
using AffectedNodes = std::function<std::vector<std::string>(const std::string& revision, NodeSelection among)>;

/// The nodes that a command can choose from. It never compiles by itself.
class KnownNodes {
 public:
  /// The active nodes of `store`, and those of the inventory that the settings name unless they have been
  /// deactivated. With a `facts_directory`, only the nodes that have a file there, with those facts. Both arguments
  /// must outlive this.
  KnownNodes(const Settings& settings, Store& store, const std::string& facts_directory = "");
  ~KnownNodes();

  /// Sorted. Throws Error for a malformed selector, or an error in the inventory that the answer depends on.
  /// `affected_by` is answered by `affected`, which must then be given.
  std::vector<std::string> select(const NodeSelection& selection, const AffectedNodes& affected = {});
  /// Before `select`, it spares a query if `status` will be wanted.
  void read_statuses();
  /// Nothing if none are known.
  std::optional<NodeFacts> facts(std::string_view node);
  /// The one that the inventory gives it, or else the one that it last ran in, or else the setting's default.
  std::string environment(std::string_view node);
  /// Null if the store does not know the node.
  const NodeStatus* status(std::string_view node) const;

 private:
  class Sources;
  std::unique_ptr<Sources> sources_;
};

}  // namespace bunraku
