#include "classify/classification.h"
#include "classify/config.h"
#include "classify/explanation.h"
#include "classify/pieces.h"
#include "classify/python_output.h"
#include "facts/facts.h"
#include "targets.h"
#include "value/json.h"

namespace bunraku::fuzz {
namespace {

inventory::Config inventory_with_a_peer() {
  put_file("inventory/classes/base.yml",
           "{applications: [ntp], parameters: {role: base, list: [a], map: {a: 1, b: '${role}'}, =fixed: 1}}");
  put_file("inventory/nodes/db.yml", "{classes: [base], exports: {role: '${role}', ip: 10.0.0.2, map: '${map}'}}");
  return inventory::Config::for_directory(scratch_path("inventory"));
}

}  // namespace

bool classifier(std::string_view input) {
  static const inventory::Config config = inventory_with_a_peer();
  static Facts facts = Facts::from_value(parse_json(R"({"os": {"family": "Debian"}, "disks": ["sda"]})"));
  // References are parsed even if the input is not YAML.
  succeeds([&] { inventory::parse_pieces(input, config); });

  put_file("inventory/nodes/web.yml", input);
  return succeeds([&] {
    Inventory inventory(config);
    const InventoryNode node = inventory.node("web", [] { return &facts; });
    to_python_yaml(node.parameters);
    inventory::explanation_text(inventory::explain_node(node, config, ""));
    external_classification(classification_of(node));
  });
}

}  // namespace bunraku::fuzz
