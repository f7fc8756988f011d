#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "classify/inventory.h"
#include "facts/facts.h"
#include "store/store.h"

namespace bunraku {

/// Nodes' facts for an inventory: those in the store, or else those that a Puppet server has cached under `yamldir`.
/// It keeps only the last node's; `forget` them when they may have changed.
class StoredFacts final : public SavedFacts {
 public:
  /// Both must outlive it. It touches neither until it is asked.
  StoredFacts(const Settings& settings, Store& store) : settings_(settings), store_(store) {}

  Facts* facts_of(std::string_view node) override;
  void forget() { node_.clear(); }

 private:
  const Settings& settings_;
  Store& store_;
  std::string node_;
  std::optional<Facts> facts_;
};

}  // namespace bunraku
