#include "catalog/resource_names.h"

#include <algorithm>

#include "catalog/parameter_values.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

/// For a type with one key attribute this is the attribute's value, which thus works as an alias.
std::string name_of_key(const Array& key) {
  std::string name;
  for (const Value& value : key) {
    if (&value != &key.front()) name += '\0';
    name += ruby_to_s(value);
  }
  return name;
}

/// Whether `parse_title` would give the title back as the only key. Most resources are spared that call.
bool is_own_key(std::string_view title, const TypeSchema& schema) {
  return schema.core != nullptr && schema.key_attributes.size() == 1 && !title.empty() && !title.ends_with('/');
}

/// True of nearly every path, and of any that is relative. This runs twice for each file of a catalog.
bool is_normal_path(std::string_view path) {
  if (!path.starts_with('/')) return true;
  const auto is_odd = [](char first, char second) { return first == '/' && (second == '/' || second == '.'); };
  return !path.ends_with('/') && std::ranges::adjacent_find(path, is_odd) == path.end();
}

Array key_as_written(const CatalogResource& resource, const TypeSchema& schema) {
  if (is_own_key(resource.title, schema) && resource.find(schema.namevar()) == nullptr &&
      resource.find("name") == nullptr)
    return {Value::string(resource.title)};
  CatalogResource implied;
  try {
    implied.parameters = schema.parse_title(resource.title);
  } catch (const Error&) {
    // A title that fits no pattern implies nothing.
  }
  std::vector<Symbol> attributes = schema.key_attributes;
  std::sort(attributes.begin(), attributes.end(), [](Symbol a, Symbol b) { return a.view() < b.view(); });
  Array key;
  for (const Symbol attribute : attributes) {
    Value value = unwrapped_parameter(resource, attribute);
    if (value.is_undef() && attribute == schema.namevar()) value = unwrapped_parameter(resource, "name");
    key.push_back(value.is_undef() ? unwrapped_parameter(implied, attribute) : std::move(value));
  }
  return key;
}

}  // namespace

std::optional<ResourceId> ResourceNames::add(ResourceId id, const CatalogResource& resource, const TypeSchema* schema,
                                             const Array& key) {
  OfType& type = types_[resource.type.str()];
  std::optional<ResourceId> holder;
  const auto add_name = [&](const std::string& name) {
    const ResourceId named = holder ? *holder : type.by_name.try_emplace(name, id).first->second;
    if (named != id) holder = named;
  };
  if (resource.type == "Class") {
    add_name(applied_class_title(resource.title));
  } else {
    add_name(resource.title);
  }
  for (const std::string& alias : strings_of(unwrapped_parameter(resource, "alias"))) add_name(alias);
  if (schema != nullptr) {
    type.schema = schema;
    const bool is_title = key.size() == 1 && key.front().is_string() && key.front().as_string() == resource.title;
    if (schema->isomorphic && !is_title && !std::ranges::all_of(key, &Value::is_undef)) add_name(name_of_key(key));
  } else if (const Value* name = resource.find("name"); name != nullptr && resource.type != "Class") {
    type.by_name.try_emplace(ruby_to_s(*name), id);
  }
  if (!holder) type.all.push_back(id);
  return holder;
}

std::optional<ResourceId> ResourceNames::add_alias(ResourceId id, std::string_view type, std::string_view alias) {
  const ResourceId named = types_[std::string(type)].by_name.emplace(alias, id).first->second;
  return named != id ? std::optional(named) : std::nullopt;
}

std::optional<ResourceId> ResourceNames::find(std::string_view type, std::string_view title) const {
  auto entry = types_.find(type);
  if (entry == types_.end()) entry = types_.find(capitalize_segments(without_prefix(type, "::")));
  if (entry == types_.end()) return std::nullopt;
  const OfType& candidates = entry->second;
  const auto named = [&](std::string_view name) {
    const auto found = candidates.by_name.find(name);
    return found != candidates.by_name.end() ? std::optional(found->second) : std::nullopt;
  };
  if (const std::optional<ResourceId> found = named(title)) return found;
  if (entry->first == "Class") return named(applied_class_title(title));
  if (candidates.schema == nullptr || is_own_key(title, *candidates.schema)) return std::nullopt;
  const Array key = key_as_written({.title = std::string(title)}, *candidates.schema);
  return std::ranges::all_of(key, &Value::is_undef) ? std::nullopt : named(name_of_key(key));
}

std::optional<ResourceId> ResourceNames::find(std::string_view reference) const {
  const std::optional<ReferenceText> parts = parse_reference_text(reference);
  return parts ? find(parts->type, parts->title) : std::nullopt;
}

std::span<const ResourceId> ResourceNames::of_type(std::string_view type) const {
  const auto entry = types_.find(type);
  return entry != types_.end() ? entry->second.all : std::span<const ResourceId>();
}

std::string applied_class_title(std::string_view name) {
  return name.empty() ? "Main" : capitalize_segments(without_prefix(name, "::"));
}

Array key_of(const CatalogResource& resource, const TypeSchema& schema) {
  Array key = key_as_written(resource, schema);
  if (schema.name == "file" && key.front().is_string() && !is_normal_path(key.front().as_string()))
    key.front() = Value::string(normal_file_path(key.front().as_string()));
  return key;
}

std::string normal_file_path(std::string_view path) {
  return is_normal_path(path) ? std::string(path) : absolute_path(path);
}

}  // namespace bunraku
