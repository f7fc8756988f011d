#include "cli/saved_facts.h"

#include "store/selection.h"
#include "support/files.h"

namespace bunraku::cli {

std::optional<NodeFacts> saved_facts_of(const Invocation& invocation, const std::string& node) {
  if (given_facts_file(invocation)) return std::nullopt;
  const std::optional<std::string> directory = invocation.value("facts");
  if (node.empty() && directory) throw invocation.usage_error("with a directory of facts, name the node");
  if (node.empty()) return std::nullopt;
  const std::unique_ptr<Store> store = open_store(invocation.settings, StoreAccess::Read);
  if (!directory) return store->find_facts(node);
  std::optional<NodeFacts> found = KnownNodes(invocation.settings, *store, *directory).facts(node);
  if (!found) throw Error("no-facts", "{} has no facts for {}", *directory, node);
  return found;
}

std::optional<std::string> given_facts_file(const Invocation& invocation) {
  const std::optional<std::string> path = invocation.value("facts");
  return path && !is_directory(*path) ? path : std::nullopt;
}

}  // namespace bunraku::cli
