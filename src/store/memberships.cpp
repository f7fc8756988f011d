#include "store/memberships.h"

#include "store/documents.h"
#include "store/rows.h"
#include "support/digest.h"

namespace bunraku {
namespace {

std::string inputs_with_facts(const std::string& files, const Value& facts) {
  return files + " " + hex_digest(Digest::Algorithm::Sha256, storable_json(redacted_data(facts)));
}

}  // namespace

void keep_membership(Store& store, Inventory& inventory, const InventoryNode& node, const Value& facts) {
  const std::string files = inventory.fingerprint(node.name);
  Hash data{{"classes", Value::strings(node.classes)},
            {"applications", Value::strings(node.applications)},
            {"environment", Value::string(node.environment)},
            {"environment_chosen", Value::boolean(node.environment_chosen)}};
  store.put_classification(node.name, node.reads_facts ? inputs_with_facts(files, facts) : files,
                           Value::hash(std::move(data)));
}

std::optional<InventoryNode> kept_membership(Store& store, Inventory& inventory, std::string_view node,
                                             FunctionRef<Value()> facts) {
  const std::string files = inventory.fingerprint(node);
  std::optional<Value> data = store.find_classification(node, files);
  const bool reads_facts = !data;
  if (reads_facts) data = store.find_classification(node, inputs_with_facts(files, facts()));
  if (!data) return std::nullopt;
  const Hash& fields = data->as_hash();
  return InventoryNode{.name = std::string(node),
                       .environment = fields.get("environment").string_or(),
                       .environment_chosen = fields.get("environment_chosen").truthy(),
                       .classes = listed_strings(fields.get("classes")),
                       .applications = listed_strings(fields.get("applications")),
                       .reads_facts = reads_facts};
}

}  // namespace bunraku
