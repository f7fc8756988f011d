#include "compiler/resource_table.h"

#include "catalog/schema.h"
#include "compiler/names.h"
#include "compiler/wording/messages.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/type.h"

namespace bunraku {
namespace {

/// Far above any real catalog, and low enough to stop a defined type that multiplies without end.
constexpr size_t kMostResources = 1'000'000;

/// The string that stands for a value in an index. A string is itself, so that a name and a title can clash.
std::string index_key(const Value& value) {
  if (value.is_string()) return std::string(value.as_string());
  return '\1' + std::to_string(value.hash_code());
}

/// The values of a type's key attributes, as one name. Empty if none has a value.
template <class Getter>
std::string key_name(const TypeSchema* schema, std::string_view title, const Getter& get) {
  const Symbol namevar = schema != nullptr ? schema->namevar() : names().name;
  Value name = get(namevar);
  if (!name.truthy()) name = get(names().name);
  if (!name.truthy()) name = Value::string(title);
  if (schema == nullptr) return index_key(name);

  std::string key;
  bool any = false;
  for (const Symbol attribute : schema->key_attributes) {
    const Value value = attribute == namevar ? name : get(attribute);
    any = any || value.truthy();
    if (attribute != schema->key_attributes.front()) key += '\0';
    key += index_key(value);
  }
  return any ? key : "";
}

Value find_implied(const std::vector<CatalogParameter>& implied, Symbol name) {
  for (const CatalogParameter& parameter : implied) {
    if (parameter.name == name) return parameter.value;
  }
  return {};
}

std::string key_name_of(const Declaration& resource) {
  const auto implied = implied_by_title({.schema = resource.schema()}, resource.title());
  return key_name(resource.schema(), resource.title(), [&](Symbol name) {
    const Value& given = resource.get(name);
    return given.is_undef() ? find_implied(implied, name) : given;
  });
}

/// A name as users know it: without the parts of a compound key that are not strings.
std::string readable_name(std::string_view name) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(name, std::string_view("\0", 1))) {
    if (!part.starts_with('\1')) parts.emplace_back(part);
  }
  return join(parts, ", ");
}

void mark_detached(Declaration& resource) {
  resource.detached = resource.is_virtual = resource.checked = true;
  resource.exported = false;
}

}  // namespace

std::string class_title(std::string_view name) {
  return name.empty() ? "main" : capitalize_segments(without_prefix(name, "::"));
}

void ResourceTable::check_room() const {
  if (all_.size() < kMostResources) return;
  throw Error("too-many-resources", "the catalog has over {} resources: does a defined type declare itself?",
              kMostResources);
}

Declaration& ResourceTable::append(std::unique_ptr<Declaration> resource) {
  resource->position = all_.size();
  return *all_.emplace_back(std::move(resource));
}

Declaration& ResourceTable::add(std::unique_ptr<Declaration> resource) {
  check_room();
  OfType& same_type = by_type_[resource->type()];
  if (const auto [entry, added] = same_type.by_name.emplace(resource->title(), resource.get()); !added) {
    const Declaration& earlier = *entry->second;
    Error error("duplicate-declaration", "Duplicate declaration: {} is already declared", resource->reference());
    error.at(resource->location).note(fmt::format("the first is {}, here", earlier.reference()), earlier.cause);
    if (resource->is_class())
      error.note("a class can be included many times, but declared with `class { }` only before that");
    throw worded(std::move(error), [&] { return wording::declared_twice(*resource, earlier); });
  }
  Declaration& added = append(std::move(resource));
  same_type.in_order.push_back(&added);

  for (const Value& alias : flatten(added.get(names().alias))) {
    if (!alias.is_undef()) add_name(added, index_key(alias));
  }
  if (added.schema() == nullptr || added.schema()->isomorphic) {
    if (std::string key = key_name_of(added); !key.empty()) add_name(added, std::move(key));
  }
  return added;
}

Declaration& ResourceTable::add_detached(std::unique_ptr<Declaration> resource) {
  check_room();
  mark_detached(*resource);
  return append(std::move(resource));
}

void ResourceTable::detach(Declaration& resource) {
  OfType& same_type = by_type_[resource.type()];
  std::erase(same_type.in_order, &resource);
  std::erase_if(same_type.by_name, [&](const auto& entry) { return entry.second == &resource; });
  for (const auto& container : all_) std::erase(container->members, &resource);
  resource.members.clear();
  mark_detached(resource);
}

void ResourceTable::add_name(Declaration& resource, std::string name) {
  const auto entry = by_type_[resource.type()].by_name.try_emplace(std::move(name), &resource).first;
  const Declaration& holder = *entry->second;
  if (&holder == &resource) return;
  throw worded(Error("duplicate-name", "Duplicate declaration: {} and {} are both named '{}'", resource.reference(),
                     holder.reference(), readable_name(entry->first)),
               [&] { return wording::name_taken(resource, holder, entry->first); })
      .at(resource.location)
      .note("the first is here", holder.cause);
}

Declaration* ResourceTable::find(std::string_view type, std::string_view title) const {
  const auto same_type = by_type_.find(Symbol(capitalize_segments(without_prefix(type, "::"))));
  if (same_type == by_type_.end() || same_type->second.in_order.empty()) return nullptr;
  const auto named = [&](std::string_view name) { return value_or_empty(same_type->second.by_name, name); };
  if (same_type->first == names().class_type) return named(class_title(title));
  if (Declaration* resource = named(title)) return resource;

  // File['/a/'] finds the resource whose path is /a.
  const TypeSchema* schema = same_type->second.in_order.front()->schema();
  if (schema == nullptr) return nullptr;
  const auto implied = schema->parse_title(title);
  return named(key_name(schema, title, [&](Symbol name) { return find_implied(implied, name); }));
}

Declaration* ResourceTable::find(const Value& reference) const {
  if (const Type* type = reference.get_if<Type>(); type != nullptr && type->is_reference()) {
    return find(type->resource_type(), type->title().as_string());
  }
  const std::string text = ruby_to_s(reference);
  const auto parts = parse_reference_text(text);
  if (!parts) throw Error("not-a-reference", "'{}' is not a resource reference such as File['/etc/hosts']", text);
  return find(parts->type, parts->title);
}

std::vector<std::string> ResourceTable::titles(std::string_view type) const {
  const auto same_type = by_type_.find(Symbol(type));
  if (same_type == by_type_.end()) return {};
  return strings_of(same_type->second.in_order, &Declaration::title);
}

}  // namespace bunraku
