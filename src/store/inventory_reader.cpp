#include "store/inventory_reader.h"

#include "classify/lineage.h"
#include "environment/settings.h"
#include "support/log.h"

namespace bunraku {
namespace {

void naming_the_node(std::string_view name, FunctionRef<void()> work) {
  try {
    work();
  } catch (Error& error) {
    throw error.prefix(fmt::format("cannot classify {}", name));
  }
}

}  // namespace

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

InventoryNode InventoryReader::node(std::string_view name, const std::optional<std::string>& facts_file) {
  std::optional<Facts> given = facts_file ? std::optional(Facts::from_file(*facts_file)) : std::nullopt;
  InventoryNode node;
  naming_the_node(name, [&] { node = inventory_.node(name, [&] { return given ? &*given : facts_of(name); }); });
  return node;
}

std::optional<InventoryNode> InventoryReader::membership(const std::string& name, bool to_complete) {
  const auto facts = [&] { return facts_of(name); };
  try {
    InventoryNode node = inventory_.membership(name, facts);
    // Once it is among the groups that are being written, it is too late to leave it out.
    if (to_complete && node.lineage->may_read_facts() && facts() == nullptr) inventory_.node(name, facts);
    return node;
  } catch (const Error& error) {
    // A node that has not yet reported must not take the inventory away from all the others.
    if (error.name() != errors::kInventoryNoFacts) throw;
    log::warning(fmt::format("leaving out {}, whose facts are not known; 'facts import' stores them", name),
                 error.location());
    return std::nullopt;
  }
}

std::vector<InventoryNode> InventoryReader::memberships(bool to_complete) {
  const std::vector<std::string> names = inventory_.node_names();
  std::vector<InventoryNode> nodes;
  nodes.reserve(names.size());
  for (const std::string& name : names) {
    naming_the_node(name, [&] {
      if (std::optional<InventoryNode> node = membership(name, to_complete)) nodes.push_back(std::move(*node));
    });
  }
  listed_ = nodes.size();
  return nodes;
}

void InventoryReader::complete(InventoryNode& node) {
  constexpr size_t kNodesPerProgress = 1000;
  naming_the_node(node.name, [&] { inventory_.complete(node, [&] { return facts_of(node.name); }); });
  if (++completed_ == listed_) {
    log::show_progress("");
  } else if (completed_ % kNodesPerProgress == 0) {
    log::show_progress(fmt::format("Classified {} of {} nodes", completed_, listed_));
  }
}

}  // namespace bunraku
