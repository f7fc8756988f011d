// Reads "replace catalog".

#include <algorithm>
#include <limits>

#include "store/command_fields.h"
#include "store/documents.h"
#include "store/rows.h"
#include "support/string_map.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/nested.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

/// Puppet's terminus leaves Sensitive parameters out. Another client may only mark them, in either of Puppet's ways.
std::vector<CatalogParameter> sent_parameters(const CommandFields& fields) {
  StringSet marked;
  for (const Value& name : fields.strings("sensitive_parameters").array_or_empty()) marked.insert(name.string_or());
  std::vector<CatalogParameter> parameters;
  for (const auto& [name, value] : fields.nullable("parameters", Kind::Hash).hash_or_empty()) {
    const bool secret = marked.contains(name.as_string()) || holds_sensitive_data(value);
    parameters.push_back({Symbol(name.as_string()), secret ? Value::make<Sensitive>(Value::string("")) : value});
  }
  return parameters;
}

/// In lower case, as Puppet makes them and as queries and collectors seek them.
Value sent_tags(const CommandFields& fields) {
  return array_from(fields.strings("tags").array_or_empty(),
                    [](const Value& tag) { return Value::string(unicode::downcase(tag.as_string())); });
}

CatalogResource sent_resource(const CommandFields& fields) {
  fields.name("type");
  CatalogResource resource{.type = Symbol(fields.text("type")),
                           .title = fields.text("title"),
                           .exported = fields.nullable("exported", Kind::Boolean).truthy(),
                           .tags = symbols_in(sent_tags(fields)),
                           .parameters = sent_parameters(fields)};
  if (resource.type == "Class") fields.name("title");
  const std::string file = fields.text_or_empty("file");
  const int64_t line = fields.nullable("line", Kind::Integer).integer_or();
  if (line < 0 || line > std::numeric_limits<int>::max()) throw fields.invalid("line", "is not a line's number");
  if (line != 0 || !file.empty()) resource.location = location_at_line(file, static_cast<int>(line));
  return resource;
}

std::string sent_reference(const CommandFields& fields) {
  return fmt::format("{}[{}]", fields.text("type"), fields.text("title"));
}

CatalogEdge sent_edge(const CommandFields& fields, const StringMap<ResourceId>& ids) {
  const auto end = [&](std::string_view key) {
    const std::string reference = sent_reference(fields.object(key));
    if (const ResourceId* id = find_value(ids, reference)) return *id;
    throw fields.invalid(key, fmt::format("is {}, which is not in the catalog", reference));
  };
  const auto* kind = std::ranges::find(kRelationships, fields.text("relationship"));
  if (kind == std::end(kRelationships))
    throw fields.invalid("relationship", "must be contains, before, required-by, notifies or subscription-of");
  return {end("source"), end("target"), static_cast<uint8_t>(kind - std::begin(kRelationships))};
}

}  // namespace

StoreCommand::Body read_catalog_command(const CommandFields& payload, int64_t version) {
  // A catalog that lacks either by mistake would take away the node's exports.
  for (const std::string_view list : {"resources", "edges"}) payload.required(list, Kind::Array);
  Catalog catalog{.name = payload.text("certname"),
                  .environment = payload.name("environment").string_or(),
                  .version = payload.required("version", Kind::String),
                  .uuid = payload.text_or_empty(version < 8 ? "transaction_uuid" : "catalog_uuid"),
                  .code_id = payload.text_or_empty("code_id")};
  StringMap<ResourceId> ids;
  payload.each("resources", [&](const CommandFields& fields) {
    const ResourceId id = catalog.add(sent_resource(fields));
    const CatalogResource& resource = catalog[id];
    if (!ids.emplace(resource.reference(), id).second)
      throw fields.invalid("title", fmt::format("gives {} a second time", resource.reference()));
    if (resource.type == "Class" && ascii_lower(resource.title) != "main")
      catalog.classes.push_back(ascii_lower(resource.title));
  });
  std::vector<CatalogEdge> relationships;
  payload.each("edges", [&](const CommandFields& fields) {
    const CatalogEdge edge = sent_edge(fields, ids);
    if (edge.relationship == 0) {
      catalog.edges.push_back({edge.source, edge.target});
    } else {
      relationships.push_back(edge);
    }
  });
  return CatalogCommand{.catalog = std::move(catalog),
                        .transaction_uuid = payload.text_or_empty("transaction_uuid"),
                        .time = payload.time("producer_timestamp"),
                        .details = {.job_id = payload.text_or_empty("job_id"),
                                    .producer = payload.name("producer").string_or(),
                                    .relationships = std::move(relationships)}};
}

}  // namespace bunraku
