#include "store/catalog_edges.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "catalog/wire.h"
#include "store/rows.h"
#include "support/digest.h"
#include "support/ranges.h"
#include "support/string_map.h"
#include "value/display.h"

namespace bunraku {
namespace {

struct EdgeKind {
  std::string_view parameter;
  uint8_t relationship;
  bool from_other;
};

constexpr EdgeKind kEdgeKinds[] = {
    {"before", 1, false}, {"require", 2, true}, {"notify", 3, false}, {"subscribe", 4, true}};
static_assert(kRelationships[2] == "required-by" && kRelationships[4] == "subscription-of");

/// Finds resources by a reference to their title or to an alias. `catalog_for_store` has made each name an alias.
class ResourcesByName {
 public:
  ResourcesByName(const Catalog& catalog, const std::vector<ResourceId>& uncollected) {
    names_.reserve(catalog.resources.size());
    for (size_t i = 0; i < catalog.resources.size(); ++i)
      names_.emplace(catalog.resources[i].reference(), static_cast<ResourceId>(i));
    // An export that the node does not collect may have the name of one of its own resources.
    for (size_t i = 0; i < catalog.resources.size(); ++i) {
      const auto id = static_cast<ResourceId>(i);
      if (!std::ranges::binary_search(uncollected, id)) add_aliases(catalog[id], id);
    }
    for (const ResourceId id : uncollected) add_aliases(catalog[id], id);
  }

  const ResourceId* find(const std::string& reference) const {
    if (reference.starts_with("File[") && reference.ends_with("/]")) {
      const std::string plain = reference.substr(0, reference.find_last_not_of('/', reference.size() - 2) + 1) + "]";
      if (const ResourceId* found = find_value(names_, plain)) return found;
    }
    return find_value(names_, reference);
  }

 private:
  void add_aliases(const CatalogResource& resource, ResourceId id) {
    const Value* aliases = resource.find("alias");
    if (aliases == nullptr) return;
    for (const Value& alias : flatten(*aliases))
      names_.emplace(fmt::format("{}[{}]", resource.type, ruby_to_s(alias)), id);
  }

  StringMap<ResourceId> names_;
};

std::vector<CatalogEdge> declared_relationships(const Catalog& catalog, const std::vector<ResourceId>& uncollected) {
  const ResourcesByName names(catalog, uncollected);
  std::vector<CatalogEdge> edges;
  for (size_t i = 0; i < catalog.resources.size(); ++i) {
    const auto own = static_cast<ResourceId>(i);
    if (std::ranges::binary_search(uncollected, own)) continue;
    for (const EdgeKind& kind : kEdgeKinds) {
      const Value* references = catalog[own].find(kind.parameter);
      if (references == nullptr) continue;
      for (const Value& reference : flatten(references_as_text(*references))) {
        const ResourceId* other = names.find(reference.string_or());
        if (other == nullptr) continue;
        edges.push_back({kind.from_other ? *other : own, kind.from_other ? own : *other, kind.relationship});
      }
    }
  }
  return edges;
}

}  // namespace

std::vector<CatalogEdge> all_edges(const Catalog& catalog, const CatalogDetails& details) {
  std::vector<CatalogEdge> edges;
  std::set<CatalogEdge> seen;
  const auto add = [&](const CatalogEdge& edge) {
    if (seen.insert(edge).second) edges.push_back(edge);
  };
  for (const ContainmentEdge& edge : catalog.edges) add({edge.container, edge.member, 0});
  std::ranges::for_each(
      details.relationships ? *details.relationships : declared_relationships(catalog, details.uncollected), add);
  return edges;
}

Value edges_column(std::span<const CatalogEdge> edges, const Array& ids) {
  const auto row = [&](ResourceId end) { return ids.at(static_cast<size_t>(end)).as_integer(); };
  std::string json = "[";
  for (const CatalogEdge& edge : edges) {
    if (json.size() > 1) json += ',';
    json += fmt::format("[{},{},{}]", row(edge.source), row(edge.target), edge.relationship);
  }
  return Value::string(json + "]");
}

std::string catalog_hash(std::string_view node, std::span<const std::string> digests,
                         std::span<const CatalogEdge> edges) {
  std::vector<std::tuple<std::string_view, std::string_view, std::string_view>> parts;
  parts.reserve(digests.size() + edges.size());
  for (const std::string& digest : digests) parts.emplace_back(digest, "", "");
  for (const CatalogEdge& edge : edges) {
    parts.emplace_back(digests[static_cast<size_t>(edge.source)], digests[static_cast<size_t>(edge.target)],
                       kRelationships[edge.relationship]);
  }
  std::ranges::sort(parts);
  std::string text(node);
  for (const auto& [source, target, relationship] : parts)
    text.append("\n").append(source).append(target).append(relationship);
  return hex_digest(Digest::Algorithm::Sha1, text);
}

}  // namespace bunraku
