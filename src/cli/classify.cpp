#include "classify/classification.h"
#include "classify/explanation.h"
#include "classify/python_output.h"
#include "classify/views.h"
#include "cli/command.h"
#include "store/inventory_reader.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kClassifyFlags[] = {
    {"facts", "FILE", "The node's facts, as JSON or YAML; without it, those last saved for it"},
    {"explain", "[KEY]", "Show the tree of classes, and the lines that set and override each value, or KEY's"},
    {"json", "", "Print JSON"},
    {"ansible", "", "Act as a dynamic inventory for Ansible"},
    {"list", "", "For Ansible: every group, and every host's variables"},
    {"host", "NODE", "For Ansible: one host's variables"},
    {"applications-postfix", "TEXT",
     "For Ansible: what follows an application's name in its group's; _hosts by default"},
    {"salt", "", "Print data for Salt"},
    {"top", "", "For Salt: the states of every node, or of NODE"},
    {"pillar", "[NODE]", "For Salt: one node's pillar"},
};

void check_classify_flags(const Invocation& invocation) {
  const auto require = [&](std::string_view flag, std::string_view mode) {
    if (invocation.has(flag) && !invocation.has(mode))
      throw invocation.usage_error(fmt::format("--{} needs --{}", flag, mode));
  };
  for (const std::string_view flag : {"list", "host", "applications-postfix"}) require(flag, "ansible");
  for (const std::string_view flag : {"top", "pillar"}) require(flag, "salt");
  invocation.allow_one_of({"ansible", "salt", "explain"});
  invocation.allow_one_of({"top", "pillar"});
}

/// The node that a word or a flag names; empty for the forms that print every node.
std::string node_to_classify(const Invocation& invocation) {
  std::vector<std::string> names = invocation.words;
  if (invocation.has("explain") && names.size() == 2) names.pop_back();
  for (const std::string_view flag : {"host", "pillar"}) {
    if (const std::string name = invocation.value(flag).value_or(""); !name.empty()) names.push_back(name);
  }
  const bool all_allowed = invocation.has("list") || (invocation.has("salt") && !invocation.has("pillar"));
  if (invocation.has("list") && !names.empty()) throw invocation.usage_error("--list takes no node");
  if (names.size() > 1 || (names.empty() ? !all_allowed : names.front().empty()))
    throw invocation.usage_error("name one node");
  if (names.empty() && invocation.has("facts")) throw invocation.usage_error("--facts is for one node");
  return names.empty() ? "" : names.front();
}

std::string classify_every_node(const Invocation& invocation, InventoryReader& reader) {
  std::vector<InventoryNode> nodes = reader.memberships(invocation.has("ansible"));
  if (invocation.has("ansible")) {
    const auto complete = [&](InventoryNode& node) { reader.complete(node); };
    const std::string& usual = reader.inventory().config().applications_postfix;
    return to_python_json(
        inventory::ansible_list(nodes, complete, invocation.value("applications-postfix").value_or(usual)));
  }
  const Value top = inventory::salt_top(nodes);
  return invocation.has("json") ? to_python_json(top) : to_python_yaml(top);
}

std::string classify_one_node(const Invocation& invocation, const inventory::Config& config, InventoryNode node) {
  const bool json = invocation.has("json");
  if (invocation.has("ansible")) return to_python_json(inventory::ansible_host(node));
  if (invocation.has("salt")) {
    const Value data = invocation.has("top") ? inventory::salt_top(node) : inventory::salt_pillar(node);
    return json ? to_python_json(data) : to_python_yaml(data);
  }
  if (const std::optional<std::string> key = invocation.value("explain")) {
    const Value explanation =
        inventory::explain_node(node, config, invocation.words.size() == 2 ? invocation.words[1] : *key);
    return json ? to_python_json(explanation) : inventory::explanation_text(explanation);
  }
  // Puppet reads this by Ruby's rules, so it is written by them.
  const Value answer = external_classification(classification_of(std::move(node)));
  return json ? to_python_json(answer) : to_yaml(answer);
}

int run_classify(Invocation& invocation) {
  check_classify_flags(invocation);
  const std::string name = node_to_classify(invocation);
  const inventory::Config config = inventory::Config::for_directory(invocation.settings.string("inventory"));
  InventoryReader reader(invocation.settings, config);
  print_line(name.empty() ? classify_every_node(invocation, reader)
                          : classify_one_node(invocation, config, reader.node(name, invocation.value("facts"))));
  return finish(0);
}

}  // namespace

constexpr Command kClassifyCommand{
    .name = "classify",
    .summary = "Print a node's classes and parameters from an inventory, for Puppet, Ansible or Salt",
    .usage =
        "classify NODE [--inventory DIR] [--facts FILE] [--json]\n"
        "classify NODE --explain [KEY]\n"
        "classify --ansible --list | --host NODE\n"
        "classify --salt --top [NODE] | --pillar NODE",
    .example =
        "classify web1.example.com --inventory /srv/inventory\n"
        "classify web1.example.com --inventory /srv/inventory --explain ntp::servers",
    .flags = kClassifyFlags,
    .run = run_classify,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
