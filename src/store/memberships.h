#pragma once

#include <optional>
#include <string_view>

#include "classify/inventory.h"
#include "store/store.h"

// What the store keeps of a classification: a node's inventory classes, applications and environment. Parameters may
// be secret, and are not kept.
namespace bunraku {

/// `node` has just come from `inventory`, and `facts` is the Hash that it was classified with.
void keep_membership(Store& store, Inventory& inventory, const InventoryNode& node, const Value& facts);

/// As `Inventory::membership`, but with no lineage. Nothing unless one is kept and all that it was made from is
/// unchanged. `facts` gives a Hash, or undef if none are known.
std::optional<InventoryNode> kept_membership(Store& store, Inventory& inventory, std::string_view node,
                                             FunctionRef<Value()> facts);

}  // namespace bunraku
