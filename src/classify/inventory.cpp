#include "classify/inventory.h"

#include <algorithm>

#include "classify/peers.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/ranges.h"

namespace bunraku {
namespace {

InventoryNode described_node(const inventory::Storage::File& file, inventory::Lineage lineage) {
  return {.name = file.name,
          .file = file.path,
          .environment = lineage.environment,
          .environment_chosen = lineage.environment_chosen,
          .classes = strings_of(lineage.classes, &Value::as_string),
          .applications = strings_of(lineage.applications(), &Value::as_string),
          .lineage = std::make_shared<const inventory::Lineage>(std::move(lineage))};
}

InventoryNode::Origin origin_in(const inventory::Lineage& lineage, size_t member, Location location) {
  const Value& name = lineage.members[member].name;
  return {member == 0 || name.is_undef() ? "" : std::string(name.as_string()), location};
}

}  // namespace

std::vector<InventoryNode::Origin> InventoryNode::origins_of_puppet_class(std::string_view puppet_class) const {
  const auto is_the_class = [&](const std::string& name) { return puppet_class_of(name) == puppet_class; };
  const std::string* application = find_where(applications, is_the_class);
  std::vector<Origin> origins;
  if (application == nullptr) return origins;
  for (const size_t member : lineage->merge_order) {
    for (const inventory::ApplicationMention& mention : lineage->members[member].entity->applications) {
      if (mention.name != *application) continue;
      if (mention.removes) {
        origins.clear();
      } else if (origins.empty()) {
        origins = lineage->route_to(member);
        origins.insert(origins.begin(), origin_in(*lineage, member, mention.location));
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
      origins.insert(origins.begin(), origin_in(*lineage, member, entry.location));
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
  const auto ask = [](const inventory::Query&, const std::string&, const Array&) -> Ref<const inventory::Item> {
    throw Error("inventory-query-in-class-name", "the name of a class cannot depend on a query");
  };
  inventory::LineageContext context{.facts = facts, .ask = ask};
  InventoryNode node = described_node(file, inventory::trace_lineage(*storage_, file, context));
  node.reads_facts = context.facts_were_read;
  return node;
}

InventoryNode Inventory::node(std::string_view name, FactsOnDemand facts) {
  InventoryNode node = membership(name, facts);
  complete(node, facts);
  return node;
}

void Inventory::complete(InventoryNode& node, FactsOnDemand facts) {
  inventory::Peers::QueryingNode querying{.name = node.name, .facts = facts, .saved = saved_facts_};
  const auto ask = [&](const inventory::Query& query, const std::string& environment, const Array& operands) {
    return peers_->answer(query, environment, operands, querying);
  };
  inventory::LineageContext context{.facts = facts, .ask = ask};
  inventory::Resolver resolver(config(), *node.lineage, context);
  node.parameters = resolver.parameters();
  node.exports = resolver.exports();
  node.reads_facts = node.reads_facts || context.facts_were_read || querying.facts_were_read;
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
  std::vector<Error> found;
  StringSet reported;
  const auto attempt = [&](FunctionRef<void()> check) {
    try {
      check();
    } catch (Error& error) {
      if (error.name() != errors::kInventoryNoFacts && reported.insert(error.summary()).second)
        found.push_back(std::move(error));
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
  return found;
}

}  // namespace bunraku
