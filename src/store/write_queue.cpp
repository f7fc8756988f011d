#include "store/write_queue.h"

#include <algorithm>
#include <cstdio>

#include "catalog/wire.h"
#include "environment/settings.h"
#include "store/documents.h"
#include "store/rows.h"
#include "support/digest.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "value/json.h"
#include "value/nested.h"
#include "value/rich_data.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

constexpr int64_t kQueueFormat = 1;
/// A file is renamed while it is being stored, so that a newer one which takes its name is not removed with it.
constexpr std::string_view kTakenEnding = ".taken";

/// Temporary files start with a dot.
bool is_queue_entry(std::string_view name) { return !name.starts_with('.'); }

/// A collector needs an export's rich values, and must learn which of its parameters were Sensitive.
void leave_out_secrets(CatalogResource& resource) {
  if (resource.exported) {
    for (auto& parameter : resource.parameters) {
      const Value data = to_rich_data(references_as_text(parameter.value), resource.reference());
      if (holds_sensitive_data(data)) parameter.value = Value::make<Sensitive>(Value::string(""));
    }
    return;
  }
  const Value stored = stored_parameters(resource);
  resource.parameters.clear();
  for (const auto& [name, value] : stored.as_hash()) resource.parameters.push_back({Symbol(name.as_string()), value});
}

Hash parse_queue_entry(std::string_view json, const std::string& path) {
  const Value entry = parse_json(json, path, {.max_nesting = kDeepestCatalogNesting + 1});
  if (entry.get("format") != Value::integer(kQueueFormat)) {
    throw Error("queue-entry-unknown", "{} is not in this release's format", path);
  }
  return entry.as_hash();
}

void store_queue_entry(Store& store, const std::string& path) {
  const Hash entry = parse_queue_entry(read_file(path), path);
  const EpochMillis time = column_time(entry.get("time"));
  if (entry.contains("catalog")) {
    const Catalog catalog = catalog_from_data(entry.get("catalog"), path);
    CatalogDetails details{.job_id = entry.get("job_id").string_or()};
    for (const Value& position : entry.get("uncollected").array_or_empty()) {
      if (static_cast<size_t>(position.integer_or(-1)) < catalog.resources.size())
        details.uncollected.push_back(static_cast<ResourceId>(position.as_integer()));
    }
    store.put_catalog(catalog, entry.get("transaction_uuid").string_or(), time, Sender::Node, details);
    return;
  }
  store.put_facts({.node = entry.get("node").string_or(),
                   .environment = entry.get("environment").string_or(),
                   .facts = entry.get("facts"),
                   .trusted = entry.get("trusted"),
                   .time = time});
}

}  // namespace

WriteQueue::WriteQueue(const Settings& settings) : directory_(join_path(settings.string("vardir"), "store_queue")) {}

std::string WriteQueue::path_for(std::string_view node, std::string_view kind) const {
  return fmt::format("{}/{}.{}", directory_, hex_digest(Digest::Algorithm::Sha256, node), kind);
}

void WriteQueue::write(const std::string& path, Hash entry, EpochMillis time) const {
  constexpr mode_t kDirectoryMode = 0750;
  constexpr mode_t kFileMode = 0640;
  entry.set("format", Value::integer(kQueueFormat)).set("time", time_column(time));
  make_directories(directory_, kDirectoryMode);
  write_file_atomically(path, to_json(Value::hash(std::move(entry))), kFileMode);
}

void WriteQueue::put_facts(const NodeFacts& facts) const {
  const std::string path = path_for(facts.node, "facts");
  const EpochMillis time = std::min(facts.time, epoch_millis());
  if (const std::optional<std::string> queued = read_file_if_present(path)) {
    if (is_outdated(time, column_time(parse_queue_entry(*queued, path).get("time")))) return;
  }
  Hash entry{{"node", Value::string(facts.node)},
             {"environment", Value::string(facts.environment)},
             {"facts", redacted_data(facts.facts)},
             {"trusted", redacted_data(facts.trusted)}};
  write(path, std::move(entry), time);
}

void WriteQueue::put_catalog(Catalog catalog, std::string_view transaction_uuid, const CatalogDetails& details) const {
  for (CatalogResource& resource : catalog.resources) leave_out_secrets(resource);
  Hash entry{{"catalog", catalog_to_data(catalog)},
             {"transaction_uuid", Value::string(storable_text(transaction_uuid))},
             {"job_id", Value::string(storable_text(details.job_id))},
             {"uncollected",
              array_from(details.uncollected, [](ResourceId id) { return Value::integer(static_cast<int64_t>(id)); })}};
  write(path_for(catalog.name, "catalog"), std::move(entry), epoch_millis());
}

bool WriteQueue::empty() const { return std::ranges::none_of(list_directory(directory_), is_queue_entry); }

size_t WriteQueue::drain(Store& store) const {
  std::vector<std::string> names = list_directory(directory_);
  // What an earlier attempt took goes first, since the next file for its node will be renamed over it.
  std::ranges::stable_partition(names, [](const std::string& name) { return name.ends_with(kTakenEnding); });
  size_t stored = 0;
  for (const std::string& name : names) {
    if (!is_queue_entry(name)) continue;
    const std::string path = join_path(directory_, name);
    const std::string taken = name.ends_with(kTakenEnding) ? path : path + std::string(kTakenEnding);
    if (std::rename(path.c_str(), taken.c_str()) != 0) throw system_failure("rename", path);
    try {
      store_queue_entry(store, taken);
      ++stored;
    } catch (const Error& error) {
      if (is_store_outage(error)) throw;
      log::error("Could not store what was queued: " + error.summary());
    }
    remove_tree(taken);
  }
  return stored;
}

void WriteQueue::forget(std::string_view node) const {
  for (const std::string_view kind : {"facts", "catalog"}) {
    remove_tree(path_for(node, kind));
    remove_tree(path_for(node, kind) + std::string(kTakenEnding));
  }
}

}  // namespace bunraku
