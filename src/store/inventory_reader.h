#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classify/config.h"
#include "classify/inventory.h"
#include "store/saved_facts.h"

namespace bunraku {

/// An inventory as `classify` and `reclass` read it. A node's facts are those given, or else those saved, or else, for
/// this machine's own name, the live ones.
class InventoryReader {
 public:
  /// `settings` must outlive it.
  InventoryReader(const Settings& settings, const inventory::Config& config);

  Inventory& inventory() { return inventory_; }
  InventoryNode node(std::string_view name, const std::optional<std::string>& facts_file);
  /// Every node, without parameters and exports until it is completed. One that needs facts and has none yet, for its
  /// classes or if `to_complete` for anything, is left out with a warning.
  std::vector<InventoryNode> memberships(bool to_complete);
  void complete(InventoryNode& node);

 private:
  Facts* facts_of(std::string_view name);
  std::optional<InventoryNode> membership(const std::string& name, bool to_complete);

  const Settings& settings_;
  std::unique_ptr<Store> store_;
  StoredFacts saved_;
  Inventory inventory_;
  std::optional<Facts> live_;
  size_t listed_ = 0;
  size_t completed_ = 0;
};

}  // namespace bunraku
