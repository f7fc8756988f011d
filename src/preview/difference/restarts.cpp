#include "preview/difference/restarts.h"

#include <algorithm>
#include <unordered_map>

#include "catalog/schema.h"
#include "preview/difference/order.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::difference {
namespace {

bool attribute_is(const Snapshot::Resource& resource, std::string_view name, std::string_view text) {
  const std::optional<Snapshot::Attribute> attribute = resource.find(name);
  return attribute && attribute->text == text;
}

bool is_noop(const Snapshot::Resource& resource) { return attribute_is(resource, "noop", "true"); }

bool is_stopped(const Snapshot::Resource& service) {
  return attribute_is(service, "ensure", "stopped") || attribute_is(service, "ensure", "false");
}

bool is_running_service(const Snapshot::Resource& resource) {
  return resource.type() == "Service" && !is_stopped(resource) && !is_noop(resource);
}

bool acts_on_refresh(const Snapshot::Resource& resource) {
  const std::string_view type = resource.type();
  return (type == "Service" || type == "Exec" || type == "Mount" || type == "Anchor") && !is_noop(resource);
}

/// An exec that waits for a refresh does not run just because it is new or different.
bool sends_events(const Snapshot::Resource& resource) {
  return !resource.is_container && !is_noop(resource) && !attribute_is(resource, "refreshonly", "true") &&
         resource.type() != "Anchor";
}

std::string_view managed_path(const Snapshot::Resource& file) {
  const std::optional<Snapshot::Attribute> given = file.find("path");
  std::string_view path = given ? given->text : file.title();
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

/// A catalog's files by path, whatever their titles. It is filled when the first removed file needs it.
using FilesByPath = std::unordered_map<std::string_view, const Snapshot::Resource*>;

/// The directory that will delete a file which is no longer managed, or null.
const Snapshot::Resource* purging_directory(const Snapshot& catalog, FilesByPath& files,
                                            const Snapshot::Resource& file) {
  if (files.empty()) {
    for (const Snapshot::Resource& resource : catalog.resources()) {
      if (resource.type() == "File") files.emplace(managed_path(resource), &resource);
    }
  }
  for (std::string_view path = managed_path(file); path.size() > 1 && path.starts_with('/');) {
    path = parent_path(path);
    const auto directory = files.find(path);
    if (directory != files.end())
      return attribute_is(*directory->second, "purge", "true") ? directory->second : nullptr;
  }
  return nullptr;
}

/// The resource of the new catalog through which a cause acts, or null.
const Snapshot::Resource* acting_resource(const SnapshotPair& pair, FilesByPath& files, std::string_view cause) {
  if (const Snapshot::Resource* present = pair.after.find(cause, 0)) return present;
  // What is no longer managed stays as it is, unless it is purged or was part of a file.
  const Snapshot::Resource& removed = *pair.before.find(cause, 0);
  if (removed.type() == "File" || removed.type() == "Concat_file") return purging_directory(pair.after, files, removed);
  if (removed.type() != "Concat_fragment") return nullptr;
  const uint32_t fragment = pair.before.position_of(removed);
  for (const Link& link : pair.before.links()) {
    if (link.kind == Link::Kind::Feeds && link.from == fragment)
      return pair.after.find(pair.before.resources()[link.to].reference, link.to);
  }
  return nullptr;
}

}  // namespace

bool changes_the_node(std::string_view type, std::string_view attribute) {
  if (is_metaparameter(attribute)) return attribute == "noop";
  const TypeSchema* schema = find_core_schema(ascii_lower(type));
  if (schema == nullptr) return true;
  if (type == "Exec")
    return attribute == "creates" || attribute == "unless" || attribute == "onlyif" || attribute == "command";
  const Symbol name(attribute);
  return schema->is_property(name) || name == schema->namevar() || attribute.starts_with("content");
}

std::vector<Change> find_restarts(const SnapshotPair& pair, const std::vector<std::string_view>& causes) {
  if (causes.empty()) return {};
  const std::vector<Snapshot::Resource>& resources = pair.after.resources();
  const Order order(resources.size(), pair.after.links());
  std::vector<bool> restarted(resources.size());
  std::vector<Change> restarts;
  FilesByPath files;
  for (const std::string_view cause : causes) {
    const Snapshot::Resource* sender = acting_resource(pair, files, cause);
    if (sender == nullptr || !sends_events(*sender)) continue;
    const auto passes_on = [&](uint32_t id) { return acts_on_refresh(resources[id]); };
    for (const uint32_t id : order.refreshed_by(pair.after.position_of(*sender), passes_on)) {
      const Snapshot::Resource& service = resources[id];
      if (restarted[id] || !is_running_service(service)) continue;
      // One that is new, or was stopped, is started instead.
      const Snapshot::Resource* old = pair.before.find(service.reference, id);
      if (old == nullptr || is_stopped(*old)) continue;
      restarted[id] = true;
      restarts.push_back({.kind = Change::Kind::Restart,
                          .resource = std::string(service.reference),
                          .other = std::string(cause),
                          .file = std::string(service.file),
                          .line = service.line});
    }
  }
  return restarts;
}

}  // namespace bunraku::difference
