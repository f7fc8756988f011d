#include "compiler/declaration.h"

#include "catalog/schema.h"
#include "compiler/compiler.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/loader.h"
#include "compiler/names.h"
#include "compiler/provenance.h"
#include "compiler/scope.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/type.h"

namespace bunraku {

const ast::Parameter* find_parameter(ast::Parameters parameters, Symbol name) {
  return find_where(parameters, [&](const ast::Parameter& parameter) { return parameter.name == name; });
}

std::string Declaration::reference() const { return type().str().append("[").append(title_).append("]"); }

Value Declaration::as_value() const {
  return is_class() ? types::class_reference(ascii_lower(title_)) : types::resource(type(), Value::string(title_));
}

const Value& Declaration::get(Symbol name) const {
  static const Value unset;
  const AttributeValue* attribute = attributes_.find(name);
  return attribute != nullptr ? attribute->value : unset;
}

void Declaration::set(AttributeValue attribute) {
  const Symbol name = attribute.name;
  if (name == names().tag) tags.add(attribute.value);
  attributes_.set(name, std::move(attribute));
}

bool Declaration::has_tag(Symbol tag) const {
  const Declaration* holder = this;
  while (!holder->tags.contains(tag) && holder != &holder->scope->resource()) holder = &holder->scope->resource();
  return holder->tags.contains(tag);
}

bool Declaration::accepts(Symbol name) const {
  return accepts_attribute(spec_, name, scope->compiler().loader().ruby());
}

SymbolMap<Value> Declaration::parameters() const {
  SymbolMap<Value> all;
  all.reserve(attributes_.size() + 1);
  for (CatalogParameter& implied : implied_by_title(spec_, title_)) all.set(implied.name, std::move(implied.value));
  for (const auto& [name, attribute] : attributes_) {
    if (attribute.value.is_undef()) continue;
    if (attribute.value.is_array() && is_relationship_parameter(name)) {
      Array references = flatten(attribute.value);
      std::erase(references, Value());
      all.set(name, Value::array(std::move(references)));
    } else {
      all.set(name, attribute.value);
    }
  }
  return all;
}

std::unique_ptr<Declaration> make_declaration(Scope& scope, const ResourceSpec& spec, const Value& title,
                                              const AttributeValues& attributes) {
  auto resource = std::make_unique<Declaration>(spec, ruby_to_s(title));
  if (!title.is_string()) resource->odd_title = title;
  resource->scope = &scope;
  resource->source = &scope.source();
  resource->reserve(spec.definition != nullptr ? spec.definition->parameters.size() : attributes.size());
  for (const AttributeValue& attribute : attributes) resource->set(attribute);
  resource->tags.add_type(spec.name);
  if (title.is_string()) resource->tags.add_if_valid(resource->title());

  // Defaults are those in force now: one that is set further down the manifest comes too late.
  for (const auto& [name, attribute] : scope.defaults(spec.name)) {
    if (!resource->attributes().contains(name)) resource->set(*attribute);
  }
  if (provenance_of(*resource) != nullptr) {
    scope.each_default(spec.name, [&](const AttributeValue& attribute) {
      tell_origin(*resource, attribute, AttributeOrigin::ResourceDefault);
    });
    for (const AttributeValue& attribute : attributes) tell_origin(*resource, attribute, AttributeOrigin::Declaration);
  }
  return resource;
}

std::vector<CatalogParameter> implied_by_title(const ResourceSpec& spec, std::string_view title) {
  if (spec.schema != nullptr) return spec.schema->parse_title(title);
  return {{names().name, Value::string(title)}};
}

Symbol attribute_name(const Value& key) {
  if (!key.is_string())
    throw Error("bad-attribute-name", "an attribute's name must be a String, not {}", a_type_label(key));
  return Symbol(key.as_string());
}

Value to_attribute_value(const Value& value) {
  return map_leaves(value, [](const Value& leaf) {
    if (leaf.is(Kind::Iterator)) {
      throw Error("iterator-in-resource", "an Iterator cannot be a parameter's value")
          .note("convert it with Array(...)");
    }
    const Type* type = leaf.get_if<Type>();
    return type != nullptr && type->is_resource_or_class() ? Value(type->as_plain_reference()) : leaf;
  });
}

}  // namespace bunraku
