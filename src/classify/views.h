#pragma once

#include <string_view>
#include <vector>

#include "classify/inventory.h"

namespace bunraku::inventory {

// Nodes in the shapes that reclass and its adapters print.

/// Calls `Inventory::complete`. A view that takes one is given only memberships, and has a LazyValue for each node, so
/// the nodes and the callable must last until it has been written.
using NodeCompleter = FunctionRef<void(InventoryNode&)>;

/// `reclass --nodeinfo` and `reclass --inventory`.
Value reclass_node(const InventoryNode& node);
Value reclass_inventory(std::vector<InventoryNode>& nodes, NodeCompleter complete);

/// A dynamic inventory's answers to `--host` and `--list`. An application's group has `postfix` after its name.
Value ansible_host(const InventoryNode& node);
Value ansible_list(std::vector<InventoryNode>& nodes, NodeCompleter complete, std::string_view postfix);

Value salt_pillar(const InventoryNode& node);
/// One minion's states by environment, as `master_tops` wants them, or every node's.
Value salt_top(const InventoryNode& node);
Value salt_top(const std::vector<InventoryNode>& nodes);

}  // namespace bunraku::inventory
