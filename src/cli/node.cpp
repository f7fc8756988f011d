#include "cli/command.h"
#include "cli/node_text.h"
#include "server/node_cleaning.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kNodeFlags[] = {
    {"force", "", "With clean: even the server's own name"},
    {"json", "", "Print JSON"},
};

/// Calls `change` for each node, and prints the name after `prefix` if it returns true.
int change_nodes(const Invocation& invocation, std::string_view prefix, FunctionRef<bool(const std::string&)> change) {
  std::vector<std::string> done;
  for (const std::string& name : invocation.words) {
    if (!change(name)) continue;
    done.push_back(name);
    if (!invocation.has("json")) print_line(std::string(prefix) + name);
  }
  if (invocation.has("json")) print_line(to_json(Value::strings(done)));
  return done.size() == invocation.words.size() ? 0 : 1;
}

/// As Puppet's, it prints the names as they were given, and succeeds for one that nothing knows.
int clean_nodes(const Invocation& invocation) {
  return change_nodes(invocation, "", [&](const std::string& name) {
    return log::attempt([&] {
      if (!server::clean_node(invocation.settings, name, invocation.has("force")))
        log::warning("There was nothing to clean for " + name);
    });
  });
}

int deactivate_nodes(const Invocation& invocation) {
  if (!store_exists(invocation.settings)) throw missing_store(invocation.settings.string("store"));
  const std::unique_ptr<Store> store = open_store(invocation.settings, StoreAccess::Write);
  return change_nodes(invocation, "Deactivated ", [&](const std::string& name) {
    const bool known = store->deactivate(name);
    if (!known) log::error(unknown_node(*store, name).render());
    return known;
  });
}

/// Scripts match on these lines, so they are those of PuppetDB's command.
std::string node_status_lines(const NodeStatus& node) {
  std::string activity = "Currently active";
  if (node.expired != 0) activity = "Expired at " + iso_time(node.expired);
  if (node.deactivated != 0) activity = "Deactivated at " + iso_time(node.deactivated);
  const auto last = [](std::string_view what, EpochMillis time) {
    return time != 0 ? fmt::format("Last {}: {}", what, iso_time(time)) : fmt::format("No {} received", what);
  };
  return join({node.name, activity, last("catalog", node.catalog_time), last("facts", node.facts_time)}, "\n");
}

int show_nodes(const Invocation& invocation) {
  StringMap<NodeStatus> known;
  for (NodeStatus& node : open_store(invocation.settings, StoreAccess::Read)->nodes(true))
    known.emplace(node.name, std::move(node));
  std::vector<std::string> paragraphs;
  Array data;
  for (const std::string& name : invocation.words) {
    const auto found = known.find(name);
    paragraphs.push_back(found != known.end() ? node_status_lines(found->second) : name + "\nNo information known");
    data.push_back(Value::hash(found != known.end() ? found->second.to_data() : Hash{{"name", Value::string(name)}}));
  }
  print_line(invocation.has("json") ? to_json(Value::array(std::move(data))) : join(paragraphs, "\n\n"));
  return 0;
}

int run_node(Invocation& invocation) {
  const std::string action = invocation.take_action({"clean", "deactivate", "status"});
  if (invocation.words.empty()) throw invocation.usage_error("name at least one node");
  if (action == "clean") return clean_nodes(invocation);
  return action == "deactivate" ? deactivate_nodes(invocation) : show_nodes(invocation);
}

}  // namespace

constexpr Command kNodeCommand{
    .name = "node",
    .summary = "Deactivate a node, remove its certificate and records, or see whether it is active",
    .usage = "node clean [--force] NODE...\nnode deactivate NODE...\nnode status NODE...",
    .example = "node deactivate web3.example.com\nnode clean old1.example.com",
    .flags = kNodeFlags,
    .run = run_node,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
