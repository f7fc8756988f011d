#include "store/puppetdb/catalogs.h"

#include <fmt/core.h>

#include "store/catalog_edges.h"
#include "store/documents.h"
#include "store/rows.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku {
namespace {

Hash resource_identity(const CatalogResource& resource) {
  return {{"type", Value::string(resource.type)}, {"title", Value::string(storable_text(resource.title))}};
}

Value resource_for_puppetdb(const CatalogResource& resource) {
  Hash fields = resource_identity(resource);
  fields.set("tags", symbol_names(resource.tags)).set("exported", Value::boolean(resource.exported));
  if (resource.location.known()) {
    if (!resource.location.path().empty()) fields.set("file", Value::string(storable_text(resource.location.path())));
    fields.set("line", Value::integer(resource.location.line()));
  }
  return Value::hash(std::move(fields.set("parameters", stored_parameters(resource))));
}

Value edges_for_puppetdb(const Catalog& catalog, const CatalogDetails& details) {
  return array_from(all_edges(catalog, details), [&](const CatalogEdge& edge) {
    return Value::hash({{"source", Value::hash(resource_identity(catalog[edge.source]))},
                        {"target", Value::hash(resource_identity(catalog[edge.target]))},
                        {"relationship", Value::string(kRelationships[edge.relationship])}});
  });
}

CatalogResource resource_from_puppetdb(const Hash& fields) {
  CatalogResource resource{.type = Symbol(fields.get("type").string_or()),
                           .title = fields.get("title").string_or(),
                           .exported = fields.get("exported").truthy()};
  if (const Value line = fields.get("line"); line.is_integer()) {
    resource.location = location_at_line(fields.get("file").string_or(), static_cast<int>(line.as_integer()));
  }
  for (const Value& tag : expanded_list(fields.get("tags"))) resource.tags.emplace_back(tag.string_or());
  for (const auto& [name, value] : fields.get("parameters").hash_or_empty())
    resource.set(Symbol(name.as_string()), value);
  return resource;
}

}  // namespace

Array expanded_list(const Value& field) { return (field.is_hash() ? field.get("data") : field).array_or_empty(); }

Hash puppetdb_catalog(const Catalog& catalog, std::string_view transaction_uuid, const CatalogDetails& details) {
  return {{"certname", Value::string(catalog.name)},
          {"environment", Value::string(catalog.environment)},
          {"version", Value::string(storable_text(ruby_to_s(catalog.version)))},
          {"transaction_uuid", Value::string_or_undef(transaction_uuid)},
          {"catalog_uuid", Value::string_or_undef(catalog.uuid.empty() ? transaction_uuid : catalog.uuid)},
          {"code_id", Value::string_or_undef(catalog.code_id)},
          {"job_id", Value::string_or_undef(details.job_id)},
          {"resources", array_from(catalog.resources, resource_for_puppetdb)},
          {"edges", edges_for_puppetdb(catalog, details)}};
}

Catalog catalog_from_puppetdb(const Hash& row) {
  Catalog catalog{.name = row.get("certname").string_or(),
                  .environment = row.get("environment").string_or(),
                  .version = row.get("version"),
                  .uuid = row.get("catalog_uuid").string_or(),
                  .code_id = row.get("code_id").string_or()};
  StringMap<ResourceId> ids;
  for (const Value& fields : expanded_list(row.get("resources"))) {
    if (!fields.is_hash()) continue;
    const ResourceId id = catalog.add(resource_from_puppetdb(fields.as_hash()));
    ids.emplace(catalog[id].reference(), id);
    const std::string name = ascii_lower(catalog[id].title);
    if (catalog[id].type == "Class" && name != "main") catalog.classes.push_back(name);
  }
  for (const Value& edge : expanded_list(row.get("edges"))) {
    if (edge.get("relationship") != "contains") continue;
    const auto end = [&](std::string_view type, std::string_view title) {
      return ids.find(fmt::format("{}[{}]", edge.get(type).string_or(), edge.get(title).string_or()));
    };
    const auto container = end("source_type", "source_title");
    const auto member = end("target_type", "target_title");
    if (container != ids.end() && member != ids.end()) catalog.edges.push_back({container->second, member->second});
  }
  return catalog;
}

}  // namespace bunraku
