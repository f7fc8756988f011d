#include "catalog/relationships.h"

#include <algorithm>

#include "catalog/autorequire.h"
#include "catalog/parameter_values.h"
#include "catalog/wire.h"

namespace bunraku {
namespace {

uint64_t unordered_pair(const Relationship& relationship) {
  const auto [low, high] = std::minmax(relationship.source, relationship.target);
  return static_cast<uint64_t>(high) << 32 | static_cast<uint64_t>(low);
}

}  // namespace

Relationship Relationship::declared(ResourceId declarer, std::string_view parameter, ResourceId other) {
  const Kind kind = parameter == "subscribe" || parameter == "notify" ? Kind::Notifies : Kind::Before;
  if (parameter == "require" || parameter == "subscribe") return {other, declarer, kind, declarer};
  return {declarer, other, kind, declarer};
}

void RelationshipList::add(const Relationship& relationship) {
  if (relationship.kind != Relationship::Kind::Contains) related_pairs_.insert(unordered_pair(relationship));
  all_.push_back(relationship);
}

void RelationshipList::add_explicit(ResourceId id, const ResourceNames& names,
                                    FunctionRef<Value(std::string_view)> parameter,
                                    FunctionRef<void(std::string_view, std::string_view)> on_unknown) {
  for (const std::string_view name : kRelationshipParameters) {
    for (const std::string& reference : strings_of(parameter(name))) {
      if (const std::optional<ResourceId> other = names.find(reference)) {
        add(Relationship::declared(id, name, *other));
      } else {
        on_unknown(reference, name);
      }
    }
  }
}

void RelationshipList::add_automatic(const Relationship& relationship) {
  if (!overrules(relationship)) add(relationship);
}

bool RelationshipList::overrules(const Relationship& automatic) const {
  return automatic.source == automatic.target || related_pairs_.contains(unordered_pair(automatic));
}

bool is_container(const CatalogResource& resource, const TypeSchema* schema) {
  if (resource.type == "Class" || resource.type == "Stage") return true;
  return resource.kind == ResourceKind::Unstated ? schema == nullptr : resource.kind != ResourceKind::CompilableType;
}

ResolvedCatalog::ResolvedCatalog(const Catalog& catalog, FunctionRef<const TypeSchema*(Symbol)> find_schema) {
  const auto count = static_cast<uint32_t>(catalog.resources.size());
  schemas.reserve(count);
  for (uint32_t i = 0; i < count; ++i) {
    const CatalogResource& resource = catalog.resources[i];
    const bool may_have_schema = resource.kind == ResourceKind::Unstated || !is_container(resource, nullptr);
    const TypeSchema* schema = may_have_schema ? find_schema(resource.type) : nullptr;
    if (is_container(resource, schema)) schema = nullptr;
    schemas.push_back(schema);
    names.add(ResourceId{i}, resource, schema, schema != nullptr ? key_of(resource, *schema) : Array());
  }
  for (const auto& [container, member] : catalog.edges)
    relationships.add({container, member, Relationship::Kind::Contains, member});
  for (uint32_t i = 0; i < count; ++i) {
    const auto parameter = [&](std::string_view name) {
      const Value references = unwrapped_parameter(catalog.resources[i], name);
      return references.is_undef() ? references : references_as_text(references);
    };
    relationships.add_explicit(ResourceId{i}, names, parameter, [](std::string_view, std::string_view) {});
  }
  Autorequirer autorequirer(names, [&](ResourceId group) { return unwrapped_parameter(catalog[group], "gid"); });
  for (uint32_t i = 0; i < count; ++i) {
    if (schemas[i] == nullptr) continue;
    for (const Relationship& found : autorequirer.requirements_of(ResourceId{i}, catalog.resources[i], *schemas[i]))
      relationships.add_automatic(found);
  }
}

}  // namespace bunraku
