#include "classify/inventory.h"

#include <algorithm>

#include "classify/peers.h"
#include "support/digest.h"
#include "support/files.h"

namespace bunraku {
namespace {

std::vector<std::string> texts_in(const Array& strings) {
  std::vector<std::string> texts;
  texts.reserve(strings.size());
  for (const Value& string : strings) texts.emplace_back(string.as_string());
  return texts;
}

InventoryNode described_node(const inventory::Storage::File& file, inventory::Lineage lineage) {
  return {.name = file.name,
          .file = file.path,
          .environment = lineage.environment,
          .environment_chosen = lineage.environment_chosen,
          .classes = texts_in(lineage.classes),
          .applications = texts_in(lineage.applications()),
          .lineage = std::make_shared<const inventory::Lineage>(std::move(lineage))};
}

Ref<const inventory::Item> refuse_query_in_class_name(const inventory::Query& /*query*/,
                                                      const std::string& /*environment*/, const Array& /*operands*/) {
  throw Error("inventory-query-in-class-name", "the name of a class cannot depend on a query");
}

InventoryNode::Origin origin_in(const inventory::Lineage& lineage, size_t member, Location place) {
  const Value& name = lineage.members[member].name;
  return {member == 0 || name.is_undef() ? "" : std::string(name.as_string()), place};
}

}  // namespace

std::vector<InventoryNode::Origin> InventoryNode::origins_of_puppet_class(std::string_view puppet_class) const {
  const auto application = std::find_if(applications.begin(), applications.end(), [&](const std::string& other) {
    return puppet_class_of(other) == puppet_class;
  });
  std::vector<Origin> origins;
  if (application == applications.end()) return origins;
  for (const size_t member : lineage->merge_order) {
    for (const inventory::ApplicationMention& mention : lineage->members[member].entity->applications) {
      if (mention.name != *application) continue;
      if (mention.removes) {
        origins.clear();
      } else if (origins.empty()) {
        origins = lineage->route_to(member);
        origins.insert(origins.begin(), origin_in(*lineage, member, mention.place));
      }
    }
  }
  return origins;
}

std::vector<InventoryNode::Origin> InventoryNode::origins_of_parameter(std::string_view key) const {
  std::vector<Origin> origins;
  for (const size_t member : lineage->merge_order) {
    const Ref<const inventory::Item>& given = lineage->members[member].entity->parameters;
    if (!given) continue;
    for (const inventory::Item::Entry& entry : given->entries) {
      if (entry.name != key) continue;
      origins.insert(origins.begin(), origin_in(*lineage, member, entry.place));
      if (entry.constant) return origins;
    }
  }
  return origins;
}

Inventory::Inventory(const std::string& directory) : Inventory(inventory::Config::for_directory(directory)) {
  directory_ = absolute_path(directory);
}

Inventory::Inventory(const inventory::Config& config)
    : storage_(std::make_unique<inventory::Storage>(config)), peers_(std::make_unique<inventory::Peers>(*storage_)) {}

Inventory::~Inventory() = default;

const inventory::Config& Inventory::config() const { return storage_->config(); }

void Inventory::refresh() {
  storage_->start_round();
  if (directory_.empty()) return;
  const std::string path = join_path(directory_, inventory::kConfigFileName);
  if ((path_exists(path) ? read_text_file(path) : "") == config().text) return;
  auto storage = std::make_unique<inventory::Storage>(inventory::Config::for_directory(directory_));
  peers_ = std::make_unique<inventory::Peers>(*storage);
  storage_ = std::move(storage);
}

void Inventory::use_saved_facts(SavedFacts* saved) {
  saved_facts_ = saved;
  peers_ = std::make_unique<inventory::Peers>(*storage_);
}

std::vector<std::string> Inventory::node_names() const { return inventory::names_of(storage_->nodes()); }

bool Inventory::has_node(std::string_view name) const { return storage_->find_node(name) != nullptr; }

std::string Inventory::chosen_environment(std::string_view name) {
  const std::string own = storage_->entity(storage_->require_node(name))->environment;
  return own.empty() ? config().default_environment : own;
}

InventoryNode Inventory::membership(std::string_view name, FactsOnDemand facts) {
  inventory::Storage::File& file = storage_->require_node(name);
  const auto ask = &refuse_query_in_class_name;
  inventory::LineageContext surroundings{.facts = facts, .ask = ask};
  InventoryNode node = described_node(file, inventory::trace_lineage(*storage_, file, surroundings));
  node.reads_facts = surroundings.facts_were_read;
  return node;
}

InventoryNode Inventory::node(std::string_view name, FactsOnDemand facts) {
  InventoryNode node = membership(name, facts);
  complete(node, facts);
  return node;
}

void Inventory::complete(InventoryNode& node, FactsOnDemand facts) {
  inventory::Peers::Asker asker{.name = node.name, .facts = facts, .saved = saved_facts_};
  const auto ask = [&](const inventory::Query& query, const std::string& environment, const Array& operands) {
    return peers_->answer(query, environment, operands, asker);
  };
  inventory::LineageContext surroundings{.facts = facts, .ask = ask};
  inventory::Resolver resolver(config(), *node.lineage, surroundings);
  node.parameters = resolver.parameters();
  node.exports = resolver.exports();
  node.reads_facts = node.reads_facts || surroundings.facts_were_read || asker.facts_were_read;
}

std::string Inventory::fingerprint(std::string_view node) {
  inventory::Storage::File& file = storage_->require_node(node);
  return hex_digest(Digest::Algorithm::Sha256,
                    fmt::format("{}{}\n{}", storage_->classes_digest(), file.path_name, storage_->text(file)));
}

std::vector<std::string> Inventory::files() const {
  std::vector<std::string> paths;
  for (const auto* files : {&storage_->nodes(), &storage_->classes()}) {
    for (const inventory::Storage::File* file : *files) paths.push_back(file->path);
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<Error> Inventory::validate() {
  std::vector<Error> faults;
  StringSet told;
  const auto attempt = [&](FunctionRef<void()> check) {
    try {
      check();
    } catch (Error& error) {
      if (error.name() != errors::kInventoryNoFacts && told.insert(error.summary()).second)
        faults.push_back(std::move(error));
    }
  };
  attempt([&] {
    for (const inventory::Storage::File* file : storage_->nodes()) {
      attempt([&] {
        node(file->name, [&] { return saved_facts_ != nullptr ? saved_facts_->facts_of(file->name) : nullptr; });
      });
    }
  });
  attempt([&] {
    for (inventory::Storage::File* file : storage_->classes())
      attempt([&] { inventory::check_class_lineage(*storage_, *file); });
  });
  return faults;
}

}  // namespace bunraku
