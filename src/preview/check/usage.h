#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/compiler.h"
#include "hiera/observer.h"
#include "preview/code_tree.h"
#include "support/packing.h"

namespace bunraku::preview {

/// What tells a node definition, from one of the strings or regular expressions that it lists.
std::string host_name(const Value& host);
/// The fact or variable that a hierarchy's `%{...}` starts from: "os" for "::facts.os.family".
std::string_view top_level_name(std::string_view expression);

/// What one node's compile makes use of. It depends on that node alone, and names no temporary directory.
class NodeUsage final : private hiera::Observer {
 public:
  /// `tree` must outlive it.
  explicit NodeUsage(const CodeTree& tree) : tree_(tree) {}

  /// Call these before and after each compile of the node, even one that fails. It must outlive the compiler.
  void watch(Compiler& compiler);
  void conclude(Compiler& compiler);
  /// Each is for `Usage::add`. Nodes that use the same thing have the same piece.
  std::vector<std::string> pieces() const;

 private:
  using Names = std::set<std::string, std::less<>>;

  void key_sought(std::string_view root, std::string_view for_key) override;
  void hierarchy_variable_read(std::string_view expression, bool is_set) override;
  void backend_file_read(const std::string& path) override;

  const CodeTree& tree_;
  Names keys_;
  Names classes_;
  Names set_variables_;
  Names unset_variables_;
  Names absent_legacy_facts_;
  Names backend_files_;
  Names node_definitions_;
};

/// What the nodes' compiles made use of.
struct Usage {
  /// A variable of a hierarchy.
  struct Variable {
    bool is_ever_set = false;
    NodeSet unset_on;
    NodeSet legacy_fact_absent_on;  ///< Those of them that send no legacy facts, if it is one.
  };

  /// A key that the inventory gives a node, with its file and line.
  using InventoryKey = std::tuple<std::string, std::string, uint32_t>;

  std::set<InventoryKey> inventory_keys;
  StringSet keys;
  StringSet classes;
  StringMap<Variable> variables;  ///< By what is between the braces.
  StringSet backend_files;        ///< What backends of the site's own have read, as `CodeTree::relative` writes it.
  StringSet node_definitions;     ///< The `host_name` of each that a node has matched.
  size_t failed_nodes = 0;
  size_t unmatched_definitions = 0;  ///< Node definitions for which there is no node with facts.
  /// Whether every node was at least begun.
  bool covers_fleet = false;

  /// Whether every node of the fleet compiled to its end, so that what is not here is not used.
  bool is_whole() const { return covers_fleet && failed_nodes == 0 && unmatched_definitions == 0; }
  /// Reads one of `NodeUsage::pieces`. Nodes may come in any order.
  void add(uint32_t node, Unpacker& in);
};

}  // namespace bunraku::preview
