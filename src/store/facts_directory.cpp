#include "store/facts_directory.h"

#include "environment/settings.h"
#include "facts/facts.h"
#include "store/documents.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku {

std::vector<std::string> facts_files_in(const std::string& directory) {
  if (!is_directory(directory)) throw Error("facts-folder-missing", "{} is not a directory of facts files", directory);
  std::vector<std::string> paths;
  for (const std::string& name : list_directory(directory)) {
    const std::string lower = ascii_lower(name);
    const bool is_data = lower.ends_with(".json") || lower.ends_with(".yaml") || lower.ends_with(".yml");
    if (is_data && !name.starts_with('.')) paths.push_back(join_path(directory, name));
  }
  return paths;
}

namespace {

std::string facts_file_stem(std::string_view path) {
  const std::string_view file = base_name(path);
  return std::string(file.substr(0, file.rfind('.')));
}

void import_batch(Store& store, const std::vector<NodeFacts>& batch, const StringMap<std::string>& path_of,
                  ImportedFacts& imported) {
  std::vector<bool> taken;
  store.batch([&] {
    taken.clear();
    for (const NodeFacts& facts : batch) taken.push_back(store.put_facts(facts, Sender::Import));
  });
  for (size_t i = 0; i < batch.size(); ++i) {
    const std::string& node = batch[i].node;
    if (taken[i]) {
      imported.nodes.push_back(node);
    } else {
      log::notice(fmt::format("Skipped {}: the store has newer facts of {}", path_of.at(node), node));
    }
  }
}

}  // namespace

std::string node_of_facts_file(const std::string& path) {
  try {
    // Only Puppet's own format gives a name, and it has the facts under `values`.
    return contains(read_text_file(path), "values") ? read_node_facts(path).node : facts_file_stem(path);
  } catch (const Error&) {
    return facts_file_stem(path);
  }
}

std::optional<EpochMillis> facts_timestamp(const Value& document) {
  const Value values = document.get("values");
  if (!values.is_hash() || !document.get("name").is_string()) return std::nullopt;
  const Value* among_values = values.as_hash().find("_timestamp");
  return parse_iso_time((among_values != nullptr ? *among_values : document.get("timestamp")).string_or());
}

EpochMillis facts_file_time(const std::string& path) {
  const std::string text = read_text_file(path);
  if (!contains(text, "timestamp")) return modification_time(path);
  const bool json = !path.ends_with(".yaml") && !path.ends_with(".yml") && trim(text).starts_with('{');
  const Value document = json ? parse_json(text, path) : parse_yaml(text, path, {.ruby_objects = true});
  return facts_timestamp(document).value_or(modification_time(path));
}

NodeFacts with_trusted_apart(NodeFacts node) {
  if (!node.facts.get("trusted").is_hash()) return node;
  Hash rest = node.facts.as_hash();
  node.trusted = rest.get("trusted");
  rest.erase("trusted");
  node.facts = Value::hash(std::move(rest));
  return node;
}

NodeFacts read_node_facts(const std::string& path) {
  Facts facts = Facts::from_file(path);
  return with_trusted_apart(
      {.node = facts.node_name().empty() ? facts_file_stem(path) : facts.node_name(), .facts = facts.all()});
}

ImportedFacts import_facts_files(const Settings& settings, const std::vector<std::string>& paths) {
  // Each wait for the disk serves this many nodes.
  constexpr size_t kBatchSize = 100;
  const std::unique_ptr<Store> store = open_store(settings, StoreAccess::Write);
  // Facts say nothing of a node's environment, so it keeps the one that it has.
  StringMap<std::string> environments;
  if (!settings.given_by_flag("environment")) {
    for (const NodeStatus& node : store->nodes(true)) environments.emplace(node.name, node.environment);
  }
  ImportedFacts imported;
  StringMap<std::string> path_of;
  std::vector<NodeFacts> batch;
  for (size_t i = 0; i < paths.size(); ++i) {
    log::show_progress(fmt::format("Importing facts: {} of {}", i + 1, paths.size()));
    try {
      NodeFacts facts = read_node_facts(paths[i]);
      check_node_name(facts.node);
      facts.time = facts_file_time(paths[i]);
      const auto [earlier, added] = path_of.emplace(facts.node, paths[i]);
      if (!added) throw Error("facts-repeated", "{} already gave the facts of {}", earlier->second, facts.node);
      facts.environment = environments[facts.node];
      if (facts.environment.empty()) facts.environment = settings.string("environment");
      batch.push_back(std::move(facts));
    } catch (Error& error) {
      log::error(error.at(location_at_line(paths[i], 1)).render());
      ++imported.failures;
    }
    if (batch.size() == kBatchSize || i + 1 == paths.size())
      import_batch(*store, std::exchange(batch, {}), path_of, imported);
  }
  log::show_progress("");
  return imported;
}

}  // namespace bunraku
