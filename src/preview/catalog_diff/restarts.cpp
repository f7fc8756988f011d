#include "preview/catalog_diff/restarts.h"

#include "support/files.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

bool attribute_is(const Snapshot::Resource& resource, std::string_view name, std::string_view text) {
  const std::optional<Snapshot::Attribute> attribute = resource.find(name);
  return attribute && attribute->text == text;
}

bool is_noop(const Snapshot::Resource& resource) { return attribute_is(resource, "noop", "true"); }

bool is_stopped(const Snapshot::Resource& service) {
  return attribute_is(service, "ensure", "stopped") || attribute_is(service, "ensure", "false");
}

/// An exec that waits for a refresh does not run just because it is new or different.
bool sends_events(const Snapshot::Resource& resource) {
  return !resource.is_container && !is_noop(resource) && !attribute_is(resource, "refreshonly", "true") &&
         resource.type() != "Anchor";
}

std::string managed_path(const Snapshot::Resource& file) {
  const std::optional<Snapshot::Attribute> given = file.find("path");
  return normal_file_path(given ? given->text : file.title());
}

/// A catalog's files by path, whatever their titles. It is filled when the first removed file needs it.
using FilesByPath = StringMap<const Snapshot::Resource*>;

/// The directory that will delete a file which is no longer managed, or null.
const Snapshot::Resource* purging_directory(const Snapshot& catalog, FilesByPath& files,
                                            const Snapshot::Resource& file) {
  if (files.empty()) {
    for (const Snapshot::Resource& resource : catalog.resources()) {
      if (resource.type() == "File") files.emplace(managed_path(resource), &resource);
    }
  }
  const std::string removed = managed_path(file);
  for (std::string_view path = removed; path.size() > 1 && path.starts_with('/');) {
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
  return removed.part_of ? pair.after.find(pair.before[*removed.part_of].reference, 0) : nullptr;
}

/// The resources that are refreshed when `sender` changes, directly or by others that are refreshed.
std::vector<const Snapshot::Resource*> refreshed_by(const Snapshot::Resource& sender, const Snapshot& catalog,
                                                    const DependencyGraph& graph) {
  std::vector<const Snapshot::Resource*> refreshed;
  const auto reach = [&](VertexId id) {
    const Snapshot::Resource& resource = catalog[graph[id].resource];
    if (!resource.refreshable || is_noop(resource)) return resource.is_container;
    refreshed.push_back(&resource);
    return true;
  };
  graph.follow_refreshes(graph.vertex_of(ResourceId{catalog.position_of(sender)}), reach);
  if (sender.part_of) graph.follow_refreshes(graph.vertex_of(*sender.part_of), reach);
  return refreshed;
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
  const DependencyGraph graph = pair.after.graph();
  std::vector<bool> restarted(pair.after.resources().size());
  std::vector<Change> restarts;
  FilesByPath files;
  for (const std::string_view cause : causes) {
    const Snapshot::Resource* sender = acting_resource(pair, files, cause);
    if (sender == nullptr || !sends_events(*sender)) continue;
    for (const Snapshot::Resource* service : refreshed_by(*sender, pair.after, graph)) {
      const uint32_t id = pair.after.position_of(*service);
      if (restarted[id] || service->type() != "Service" || is_stopped(*service)) continue;
      // A service that is new, or was stopped, is started instead.
      const Snapshot::Resource* old = pair.before.find(service->reference, id);
      if (old == nullptr || is_stopped(*old)) continue;
      restarted[id] = true;
      restarts.emplace_back(service->change(Change::Kind::Restart)).other = cause;
    }
  }
  return restarts;
}

}  // namespace bunraku::preview
