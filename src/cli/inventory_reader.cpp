#include "cli/inventory_reader.h"

#include "environment/settings.h"
#include "support/log.h"

namespace bunraku::cli {

InventoryReader::InventoryReader(const Settings& settings, const inventory::Config& config)
    : settings_(settings),
      store_(open_store(settings, StoreAccess::Read)),
      saved_(settings, *store_),
      inventory_(config) {
  inventory_.use_saved_facts(&saved_);
}

Facts* InventoryReader::facts_of(std::string_view name) {
  if (Facts* saved = saved_.facts_of(name)) return saved;
  if (name != settings_.string("node_name_value")) return nullptr;
  if (!live_) live_ = Facts::live(FactSources());
  return &*live_;
}

InventoryNode InventoryReader::classified(std::string_view name, FactsOnDemand facts, bool whole) {
  try {
    return whole ? inventory_.node(name, facts) : inventory_.membership(name, facts);
  } catch (Error& error) {
    throw error.prefix(fmt::format("cannot classify {}", name));
  }
}

InventoryNode InventoryReader::node(std::string_view name, const std::optional<std::string>& facts_file) {
  if (!facts_file) return classified(name, [&] { return facts_of(name); }, true);
  Facts given = Facts::from_file(*facts_file);
  return classified(name, [&] { return &given; }, true);
}

std::vector<InventoryNode> InventoryReader::all_nodes(bool whole) {
  constexpr size_t kNodesPerProgress = 1000;
  const std::vector<std::string> names = inventory_.node_names();
  std::vector<InventoryNode> nodes;
  nodes.reserve(names.size());
  for (const std::string& name : names) {
    nodes.push_back(classified(name, [&] { return facts_of(name); }, whole));
    if (nodes.size() % kNodesPerProgress == 0) {
      log::show_progress(fmt::format("Classified {} of {} nodes", nodes.size(), names.size()));
    }
  }
  log::show_progress("");
  return nodes;
}

}  // namespace bunraku::cli
