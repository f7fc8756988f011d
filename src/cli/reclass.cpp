#include <sysexits.h>

#include "classify/python_output.h"
#include "classify/views.h"
#include "cli/command.h"
#include "store/inventory_reader.h"
#include "support/log.h"

namespace bunraku::cli {
namespace {

constexpr Flag kReclassFlags[] = {
    {"inventory", "", "Print every node", 'i'},
    {"nodeinfo", "NODE", "Print one node", 'n'},
    {"inventory-base-uri", "DIR", "The directory that holds the two below; /etc/reclass by default", 'b'},
    {"nodes-uri", "DIR", "The directory of nodes", 'u'},
    {"classes-uri", "DIR", "The directory of classes", 'c'},
    {"storage-type", "TYPE", "Only yaml_fs is supported", 's'},
    {"compose-node-name", "", "Put a node's directories before its name", 'a'},
    {"ignore-class-notfound", "VALUE", "With any value, skip the classes that are missing", 'z'},
    {"ignore-class-notfound-regexp", "REGEX", "Skip only those whose names start with a match", 'x'},
    {"output", "FORMAT", "yaml (the default) or json", 'o'},
    {"pretty-print", "", "Indent the output, which is the default", 'y'},
    {"no-refs", "", "Write no YAML aliases; none are ever written", 'r'},
    {"single-error", "", "Stop at the first reference that is missing", '1'},
    {"multiple-errors", "", "Report a node's missing references together, which is the default", '0'},
    {"facts", "FILE", "The node's facts, as JSON or YAML; without it, those last saved for it"},
    {"version", "", "Print the version of reclass that this stands in for"},
};

inventory::Config reclass_config(const Invocation& invocation) {
  inventory::Config config = inventory::Config::for_reclass();
  for (const auto& [flag, value] : invocation.flags) {
    if (flag == "inventory-base-uri") config.inventory_base_uri = value;
    if (flag == "nodes-uri" && !value.empty()) config.nodes_uri = value;
    if (flag == "classes-uri" && !value.empty()) config.classes_uri = value;
    if (flag == "storage-type") config.storage_type = value;
    if (flag == "compose-node-name") config.compose_node_name = true;
    if (flag == "ignore-class-notfound") config.ignore_class_notfound = !value.empty();
    if (flag == "ignore-class-notfound-regexp") config.ignore_class_notfound_regexp = {PythonPattern(value)};
    if (flag == "output") config.output = value;
    if (flag == "pretty-print") config.pretty_print = true;
    if (flag == "single-error" || flag == "multiple-errors") config.group_errors = flag == "multiple-errors";
  }
  if (config.output != "yaml" && config.output != "json") {
    throw Error("reclass-output", "there is no output format '{}', only yaml and json", config.output);
  }
  return config;
}

int print_as_reclass(const Invocation& invocation, const std::optional<std::string>& node) {
  const inventory::Config config = reclass_config(invocation);
  // Only for finding stored facts. reclass knows nothing of puppet.conf, so an error in that file must not stop it.
  Settings settings(RunMode::Server, "reclass");
  try {
    settings.load_config_file();
  } catch (const Error& error) {
    log::info(error.summary());
  }
  InventoryReader reader(settings, config);
  std::vector<InventoryNode> nodes = node ? std::vector<InventoryNode>() : reader.memberships(true);
  const auto complete = [&](InventoryNode& listed) { reader.complete(listed); };
  const Value data = node ? inventory::reclass_node(reader.node(*node, invocation.value("facts")))
                          : inventory::reclass_inventory(nodes, complete);
  print(config.output == "json" ? to_python_json(data, config.pretty_print)
                                : to_python_yaml(data, config.pretty_print));
  print("\n");
  return finish(0);
}

int reclass_status(const Error& error) {
  const std::string_view name = error.name();
  if (name == errors::kNodeNotFound || name == errors::kInventoryNoDirectory || name == errors::kSystemCallFailed)
    return EX_IOERR;
  return name == errors::kInventoryConfig ? EX_CONFIG : EX_DATAERR;
}

int run_reclass(Invocation& invocation) {
  if (invocation.has("version")) {
    print_line("1.7.0");
    return 0;
  }
  const std::optional<std::string> node = invocation.value("nodeinfo");
  if (!invocation.words.empty()) throw invocation.usage_error("a node's name follows --nodeinfo");
  if (invocation.values("nodeinfo").size() + invocation.values("inventory").size() != 1 || node == "") {
    throw invocation.usage_error("give either --inventory or --nodeinfo NODE");
  }
  if (!node && invocation.has("facts")) throw invocation.usage_error("--facts is for one node");
  try {
    return print_as_reclass(invocation, node);
  } catch (const Error& error) {
    log::error(error.render());
    return reclass_status(error);
  }
}

}  // namespace

constexpr Command kReclassCommand{
    .name = "reclass",
    .summary = "Print an inventory, or one of its nodes, as reclass does",
    .usage = "reclass [FLAG...] --inventory\nreclass [FLAG...] --nodeinfo NODE",
    .example = "reclass -b /srv/inventory -o json --nodeinfo web1.example.com",
    .flags = kReclassFlags,
    .run = run_reclass,
    .uses_settings = false,
};

}  // namespace bunraku::cli
