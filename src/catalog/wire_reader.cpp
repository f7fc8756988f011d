#include <algorithm>

#include "catalog/schema.h"
#include "catalog/wire.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/json.h"
#include "value/rich_data.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

Error malformed(std::string_view what) { return {"catalog-malformed", "{}", what}; }

const Hash& object_in(const Value& value, std::string_view what) {
  if (!value.is_hash()) throw malformed(fmt::format("{} is not a JSON object", what));
  return value.as_hash();
}

/// Empty if the key is absent or null.
std::string text_at(const Hash& data, std::string_view key) {
  const Value value = data.get(key);
  if (value.is_undef()) return "";
  if (!value.is_string()) throw malformed(fmt::format("'{}' is not a string", key));
  return std::string(value.as_string());
}

Array list_at(const Hash& data, std::string_view key) {
  const Value value = data.get(key);
  if (value.is_undef()) return {};
  if (!value.is_array()) throw malformed(fmt::format("'{}' is not a list", key));
  return value.as_array();
}

std::vector<Symbol> symbols_at(const Hash& data, std::string_view key) {
  std::vector<Symbol> symbols;
  for (const Value& item : list_at(data, key)) {
    if (!item.is_string()) throw malformed(fmt::format("'{}' holds something that is not a string", key));
    symbols.emplace_back(item.as_string());
  }
  return symbols;
}

CatalogResource resource_from_data(const Hash& data, TypeResolver* resolver) {
  CatalogResource resource{.type = Symbol(capitalize_segments(text_at(data, "type"))), .title = text_at(data, "title")};
  if (resource.type.empty() || data.get("title").is_undef()) throw malformed("a resource lacks its type or title");
  if (const Value line = data.get("line"); line.is_integer()) {
    resource.location = location_at_line(text_at(data, "file"), static_cast<int>(line.as_integer()));
  }
  resource.exported = data.get("exported").truthy();
  const auto* kind = std::find(kKindNames.begin(), kKindNames.end(), text_at(data, "kind"));
  resource.kind =
      kind == kKindNames.end() ? ResourceKind::Unknown : static_cast<ResourceKind>(kind - kKindNames.begin());
  resource.tags = symbols_at(data, "tags");
  const Value parameters = data.get("parameters");
  if (parameters.is_undef()) return resource;
  const std::vector<Symbol> sensitive = symbols_at(data, "sensitive_parameters");
  for (const auto& [key, written] : object_in(parameters, "'parameters'")) {
    if (written.is_undef() || !key.is_string()) continue;
    const Symbol name(key.as_string());
    Value value = from_rich_data(written, resolver);
    if (contains(sensitive, name)) value = Value::make<Sensitive>(value);
    resource.parameters.push_back({name, std::move(value)});
  }
  return resource;
}

/// Puppet writes the main class as both Class[main] and Class[Main].
std::string edge_key(std::string_view reference) {
  return reference.starts_with("Class[") ? ascii_lower(reference) : std::string(reference);
}

void read_resources(Catalog& catalog, const Hash& data, TypeResolver* resolver) {
  if (!data.contains("resources")) throw malformed("it has no 'resources'");
  StringMap<ResourceId> ids;
  for (const Value& item : list_at(data, "resources")) {
    const ResourceId id = catalog.add(resource_from_data(object_in(item, "a resource"), resolver));
    const std::string reference = catalog[id].reference();
    if (!ids.emplace(edge_key(reference), id).second) throw malformed(reference + " appears twice");
  }
  const auto end_of = [&](const Value& edge, std::string_view side) {
    const std::string reference = text_at(object_in(edge, "an edge"), side);
    const auto found = ids.find(edge_key(reference));
    if (found == ids.end()) throw malformed(fmt::format("an edge names '{}', which is not in it", reference));
    return found->second;
  };
  for (const Value& edge : list_at(data, "edges")) {
    catalog.edges.push_back({end_of(edge, "source"), end_of(edge, "target")});
  }
}

std::vector<std::string> decrypted_text_at(const Hash& fields) {
  const Value* given = fields.find(kDecryptedTextKey);
  if (given == nullptr) return {};
  const Hash& record = object_in(*given, kDecryptedTextKey);
  if (record.get("format").integer_or() != kDecryptedTextFormat)
    throw malformed(fmt::format("'{}' is in the format of a newer release", kDecryptedTextKey));
  std::vector<std::string> parts;
  for (const Value& part : list_at(record, "base64")) parts.push_back(base64_decode_lenient(part.string_or()));
  return parts;
}

}  // namespace

Catalog catalog_from_data(const Value& data, std::string_view origin, TypeResolver* resolver) {
  try {
    const Hash& fields = object_in(data, "it");
    Catalog catalog{.name = text_at(fields, "name"),
                    .environment = text_at(fields, "environment"),
                    .version = fields.get("version"),
                    .uuid = text_at(fields, "catalog_uuid"),
                    .code_id = text_at(fields, "code_id"),
                    .tags = symbols_at(fields, "tags")};
    for (const Symbol name : symbols_at(fields, "classes")) catalog.classes.push_back(name.str());
    read_resources(catalog, fields, resolver);
    catalog.decrypted_text = decrypted_text_at(fields);
    return catalog;
  } catch (Error& error) {
    throw error.prefix(fmt::format("{} is not a valid catalog", origin));
  }
}

Catalog catalog_from_json(std::string_view text, std::string_view origin, TypeResolver* resolver) {
  return catalog_from_data(parse_json(text, origin, {.max_nesting = kDeepestCatalogNesting}), origin, resolver);
}

}  // namespace bunraku
