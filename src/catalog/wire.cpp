#include "catalog/wire.h"

#include <algorithm>
#include <array>

#include "catalog/schema.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/byte_string.h"
#include "value/json.h"
#include "value/rich_data.h"
#include "value/sensitive.h"
#include "value/type.h"

namespace bunraku {
namespace {

constexpr std::array<std::string_view, 5> kKindNames{"", "unknown", "class", "defined_type", "compilable_type"};

bool is_reference(const Value& value) { return value.is(Kind::Type) && value.as<Type>().is_reference(); }

/// Whether `test` holds for `value` or for anything in its arrays and hashes.
bool holds_anywhere(const Value& value, bool (*test)(const Value&)) {
  check_stack();
  if (value.is_array()) {
    const Array& items = value.as_array();
    return std::any_of(items.begin(), items.end(), [&](const Value& item) { return holds_anywhere(item, test); });
  }
  if (!value.is_hash()) return test(value);
  const Hash& entries = value.as_hash();
  return std::any_of(entries.begin(), entries.end(), [&](const Hash::Entry& entry) {
    return holds_anywhere(entry.key, test) || holds_anywhere(entry.value, test);
  });
}

bool is_malformed_text(const Value& value) { return value.is_string() && utf8::find_invalid(value.as_string()); }

Value symbols_to_data(const std::vector<Symbol>& symbols) {
  Array items;
  items.reserve(symbols.size());
  for (const Symbol symbol : symbols) items.push_back(Value::string(symbol));
  return Value::array(std::move(items));
}

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value::string(text); }

Value parameter_to_data(const CatalogResource& resource, Symbol name, const Value& value, DataForm form) {
  Value data = value;
  if (value.kind() > Kind::String || value.is_default() || is_byte_string(value)) {
    const Value plain = references_as_text(value);
    data = form == DataForm::Rich ? to_rich_data(plain, resource.reference())
                                  : to_stringified_data(plain, resource.reference());
  }
  if (holds_anywhere(data, is_malformed_text)) {
    throw Error("catalog-text-not-utf8", "parameter '{}' of {} holds text that is not UTF-8", name.view(),
                resource.reference())
        .at(resource.location)
        .note("read such a file with binary_file(), or serve it with 'source'");
  }
  return data;
}

Hash catalog_heading(const Catalog& catalog) {
  Hash data;
  data.set("tags", symbols_to_data(catalog.tags)).set("name", Value::string(catalog.name));
  data.set("version", catalog.version).set("code_id", text_or_null(catalog.code_id));
  data.set("catalog_uuid", text_or_null(catalog.uuid)).set("catalog_format", Value::integer(2));
  data.set("environment", Value::string(catalog.environment));
  return data;
}

Value edge_to_data(const Catalog& catalog, const ContainmentEdge& edge) {
  Hash data;
  data.set("source", Value::string(catalog[edge.container].reference()));
  data.set("target", Value::string(catalog[edge.member].reference()));
  return Value::hash(std::move(data));
}

Value resource_to_data(const CatalogResource& resource, DataForm form) {
  if (utf8::find_invalid(resource.title)) {
    throw Error("catalog-text-not-utf8", "the title of this {} is not UTF-8", resource.type.view())
        .at(resource.location);
  }
  Hash data;
  data.set("type", Value::string(resource.type)).set("title", Value::string(resource.title));
  data.set("tags", symbols_to_data(resource.tags));
  if (resource.location.known()) {
    if (!resource.location.path().empty()) data.set("file", Value::string(resource.location.path()));
    data.set("line", Value::integer(resource.location.line()));
  }
  data.set("exported", Value::boolean(resource.exported));
  if (resource.kind != ResourceKind::Unstated) {
    data.set("kind", Value::string(kKindNames.at(static_cast<size_t>(resource.kind))));
  }
  Hash parameters;
  std::vector<Symbol> sensitive;
  for (const auto& [name, value] : resource.parameters) {
    const auto* secret = value.get_if<Sensitive>();
    if (secret != nullptr) sensitive.push_back(name);
    const Value& plain = secret != nullptr ? secret->unwrap() : value;
    if (!plain.is_undef()) parameters.set(name, parameter_to_data(resource, name, plain, form));
  }
  if (!parameters.empty()) data.set("parameters", Value::hash(std::move(parameters)));
  if (!sensitive.empty()) data.set("sensitive_parameters", symbols_to_data(sensitive));
  return Value::hash(std::move(data));
}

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
    if (std::find(sensitive.begin(), sensitive.end(), name) != sensitive.end()) value = Value::make<Sensitive>(value);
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

}  // namespace

Value references_as_text(const Value& value) {
  if (!holds_anywhere(value, is_reference)) return value;
  if (value.is_array()) {
    Array items;
    for (const Value& item : value.as_array()) items.push_back(references_as_text(item));
    return Value::array(std::move(items));
  }
  if (value.is_hash()) {
    Hash entries;
    for (const auto& [key, item] : value.as_hash()) entries.set(references_as_text(key), references_as_text(item));
    return Value::hash(std::move(entries));
  }
  return Value::string(value.as<Type>().as_plain_reference()->to_string());
}

Value catalog_to_data(const Catalog& catalog, DataForm form) {
  Array resources;
  resources.reserve(catalog.resources.size());
  for (const CatalogResource& resource : catalog.resources) resources.push_back(resource_to_data(resource, form));
  Array edges;
  edges.reserve(catalog.edges.size());
  for (const ContainmentEdge& edge : catalog.edges) edges.push_back(edge_to_data(catalog, edge));
  Hash data = catalog_heading(catalog);
  data.set("resources", Value::array(std::move(resources))).set("edges", Value::array(std::move(edges)));
  data.set("classes", Value::strings(catalog.classes));
  return Value::hash(std::move(data));
}

// A resource at a time, since the whole catalog as values takes several times the memory of its text.
std::string catalog_to_json(const Catalog& catalog, DataForm form) {
  std::string json = to_json(Value::hash(catalog_heading(catalog)));
  json.pop_back();
  const auto add_item = [&](const Value& item) {
    if (json.back() != '[') json += ',';
    append_json(json, item);
  };
  json += R"(,"resources":[)";
  for (const CatalogResource& resource : catalog.resources) add_item(resource_to_data(resource, form));
  json += R"(],"edges":[)";
  for (const ContainmentEdge& edge : catalog.edges) add_item(edge_to_data(catalog, edge));
  json += R"(],"classes":)";
  append_json(json, Value::strings(catalog.classes));
  json += '}';
  return json;
}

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
    return catalog;
  } catch (Error& error) {
    throw error.prefix(fmt::format("{} is not a valid catalog", origin));
  }
}

Catalog catalog_from_json(std::string_view text, std::string_view origin, TypeResolver* resolver) {
  constexpr int kDeepestNesting = 1000;
  return catalog_from_data(parse_json(text, origin, {.max_nesting = kDeepestNesting}), origin, resolver);
}

}  // namespace bunraku
