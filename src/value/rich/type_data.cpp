#include "value/rich/type_data.h"

#include "support/error.h"
#include "support/text.h"
#include "value/nested.h"
#include "value/object.h"
#include "value/regexp.h"
#include "value/types/alias.h"
#include "value/types/shape.h"
#include "value/types/type_set.h"

namespace bunraku::types {
namespace {

struct Reflected {
  std::string_view name;
  Value value;
  /// The last attributes are left out while they have their defaults.
  bool is_default = value.is_undef();
};

Value size_value(const Type& type) {
  return type.parts().sized ? Value(range(Sort::Integer, type.parts().low, type.parts().high)) : Value();
}

Value value_at(const Type& type, size_t index) {
  return index < type.parts().values.size() ? type.parts().values[index] : Value();
}

Value inner_array(const Type& type) {
  return Value::array(Array(type.parts().types.begin(), type.parts().types.end()));
}

Reflected element_attribute(std::string_view name, const Type* type) {
  return {name, value_of(type), type->is(Sort::Any)};
}

Value regexp_types(const Type& type) {
  return array_from(type.parts().values, [&](const Value& regexp) { return make(Sort::Regexp, {.values = {regexp}}); });
}

Value struct_elements(const Type& type) {
  Array all;
  for (size_t i = 0; i < member_count(type); ++i) {
    const StructMember member = member_at(type, i);
    Hash element{{"__ptype", Value::string("Pcore::StructElement")}};
    all.push_back(
        Value::hash(element.set("key_type", value_of(&member.key)).set("value_type", value_of(&member.type))));
  }
  return Value::array(std::move(all));
}

std::vector<Reflected> attributes_of(const Type& type) {
  const Type::Parts& parts = type.parts();
  const Value first = value_at(type, 0);
  const Value values = Value::array(parts.values);
  switch (type.sort()) {
    case Sort::Integer:
    case Sort::Float:
    case Sort::Timespan:
    case Sort::Timestamp: return {{"from", parts.low}, {"to", parts.high}};
    case Sort::String: return {{"size_type_or_value", parts.sized ? size_value(type) : first}};
    case Sort::Enum:
      return {{"values", values}, {"case_insensitive", Value::boolean(parts.ignore_case), !parts.ignore_case}};
    case Sort::Pattern: return {{"patterns", regexp_types(type)}};
    case Sort::Regexp: return {{"pattern", first.is_undef() ? first : Value::string(first.as<Regexp>().pattern())}};
    case Sort::SemVer: return {{"ranges", values, parts.values.empty()}};
    case Sort::Uri: return {{"parameters", first}};
    case Sort::Collection: return {{"size_type", size_value(type)}};
    case Sort::Array: return {element_attribute("element_type", type.inner()), {"size_type", size_value(type)}};
    case Sort::Hash:
      return {element_attribute("key_type", type.inner(0)),
              element_attribute("value_type", type.inner(1)),
              {"size_type", size_value(type)}};
    case Sort::Tuple: return {{"types", inner_array(type)}, {"size_type", size_value(type)}};
    case Sort::Struct: return {{"elements", struct_elements(type)}};
    case Sort::Variant: return {{"types", inner_array(type)}};
    case Sort::Optional:
    case Sort::NotUndef:
    case Sort::Type:
    case Sort::Iterable:
    case Sort::Iterator: return {{"type", value_of(type.inner())}};
    case Sort::Init: return {{"type", value_of(type.inner())}, {"init_args", values, parts.values.empty()}};
    case Sort::Callable:
      return {{"param_types", value_of(type.inner(0))},
              {"block_type", value_of(type.inner(1))},
              {"return_type", value_of(type.inner(2)), false}};
    case Sort::Resource: return {{"type_name", parts.low}, {"title", parts.high}};
    case Sort::Class: return {{"class_name", parts.high}};
    case Sort::Runtime: return {{"runtime", first}, {"name_or_pattern", value_at(type, 1)}};
    case Sort::Reference: return {{"type_string", first}};
    case Sort::Alias:
      return {{"name", Value::string(type.name())},
              {"type_expr", {}},
              {"resolved_type", value_of(static_cast<const AliasType&>(type).target())}};
    case Sort::TypeSet: return {{"_pcore_init_hash", Value::hash(static_cast<const TypeSet&>(type).to_hash())}};
    case Sort::Object: {
      const auto& object = static_cast<const ObjectType&>(type);
      if (!parts.values.empty()) return {{"base_type", value_of(&object.base())}, {"init_parameters", values}};
      return {{"_pcore_init_hash", Value::hash(object.to_hash())}};
    }
    default: return {};
  }
}

std::string reflected_name(Sort sort) { return fmt::format("Pcore::{}Type", sort_name(sort)); }

constexpr std::string_view kExtensionName = "Pcore::ObjectTypeExtensionType";

Error malformed_type(std::string_view kind) {
  return Error("rich-data-malformed", "the attributes of a {} make no type", kind);
}

Value struct_from_elements(const Value& elements) {
  const TypeRef element = record({{"key_type", plain(Sort::Type)}, {"value_type", plain(Sort::Type)}});
  assert_instance(*array_of(element), elements, "Pcore::StructType");
  Hash members;
  for (const Value& member : elements.as_array()) members.set(member.get("key_type"), member.get("value_type"));
  return Value::hash(std::move(members));
}

/// The attributes as what stands between the brackets; none for the plain type.
Array parameters_from(Sort sort, const Hash& given) {
  Array parameters;
  const auto add = [&](std::string_view name, const Value& absent = {}) {
    const Value value = given.get(name).is_undef() ? absent : given.get(name);
    if (value.is_array()) parameters.insert(parameters.end(), value.as_array().begin(), value.as_array().end());
    if (!value.is_array() && !value.is_undef()) parameters.push_back(value);
  };
  if (given.contains("from") || given.contains("to")) {
    add("from", Value::default_value());
    add("to", Value::default_value());
  }
  if (sort == Sort::Array) add("element_type", plain(Sort::Any));
  if (sort == Sort::Hash) {
    add("key_type", plain(Sort::Any));
    add("value_type", plain(Sort::Any));
  }
  for (const std::string_view name :
       {"values", "patterns", "pattern", "ranges", "parameters", "types", "type", "init_args", "type_name", "title",
        "class_name", "runtime", "name_or_pattern", "size_type_or_value"}) {
    add(name);
  }
  if (given.get("case_insensitive").truthy()) add("case_insensitive");
  if (const Value* elements = given.find("elements")) parameters.push_back(struct_from_elements(*elements));
  if (const auto* size = given.get("size_type").get_if<Type>()) {
    for (const Value& bound : {size->parts().low, size->parts().high})
      parameters.push_back(bound.is_undef() ? Value::default_value() : bound);
  }
  return parameters;
}

Value alias_from(std::string_view kind, const Hash& given) {
  const TypeRef target = given.get("resolved_type").get_if<Type>();
  const Value name = given.get("name");
  if (!target || !name.is_string()) throw malformed_type(kind);
  return make_ref<AliasType>(std::string(name.as_string()), [target] { return TypeRef(target.get()); });
}

/// A Tuple without types, as in `Callable[0, 0]`, cannot be written with brackets.
Value empty_tuple_from(const Hash& given) {
  const auto* size = given.get("size_type").get_if<Type>();
  if (size == nullptr || !size->is(Sort::Integer) || size->parts().low.is_undef()) return plain(Sort::Tuple);
  return make(Sort::Tuple, {.low = size->parts().low, .high = size->parts().high, .sized = true});
}

Value callable_from(std::string_view kind, const Hash& given) {
  std::vector<TypeRef> parts;
  for (const std::string_view name : {"param_types", "block_type", "return_type"})
    parts.emplace_back(given.get(name).get_if<Type>());
  if (parts[0] && !parts[0]->is(Sort::Tuple)) throw malformed_type(kind);
  return parts[0] || parts[2] ? make(Sort::Callable, {.types = std::move(parts)}) : plain(Sort::Callable);
}

Value type_from(std::string_view kind, Sort sort, const Hash& given, TypeResolver* resolver) {
  if (sort == Sort::Alias) return alias_from(kind, given);
  if (sort == Sort::Callable) return callable_from(kind, given);
  if (sort == Sort::Tuple && given.get("types") == Value::array()) return empty_tuple_from(given);
  if (sort == Sort::Object) return parameterize(*plain(sort), Array{given.get("_pcore_init_hash")});
  if (const Value text = given.get("size_type_or_value"); text.is_string()) return exact_string(text);
  if (const Value text = given.get("type_string"); text.is_string()) return unresolved(text.as_string());
  if (const Value definition = given.get("_pcore_init_hash"); definition.is_hash()) {
    const Value name = definition.get("name");
    const TypeRef known = resolver != nullptr && name.is_string() ? resolver->find_type(name.as_string()) : TypeRef();
    return known && known->is(Sort::TypeSet) ? known : plain(Sort::TypeSet);
  }
  const Array parameters = parameters_from(sort, given);
  return parameters.empty() ? Value(plain(sort)) : parameterize(*plain(sort), parameters);
}

}  // namespace

Hash reflect(const Type& type) {
  std::vector<Reflected> attributes = attributes_of(type);
  while (!attributes.empty() && attributes.back().is_default) attributes.pop_back();
  const bool is_extension = type.is(Sort::Object) && !type.parts().values.empty();
  Hash form{{"__ptype", Value::string(is_extension ? std::string(kExtensionName) : reflected_name(type.sort()))}};
  for (const Reflected& attribute : attributes) form.set(attribute.name, attribute.value);
  return form;
}

Value unreflect(std::string_view kind, const Hash& attributes, TypeResolver* resolver) {
  if (kind == "Pcore::StructElement") return Value::hash(attributes);
  if (kind == kExtensionName) {
    const Value base = attributes.get("base_type");
    if (!base.is(Kind::Type)) throw malformed_type(kind);
    return parameterize(base.as<Type>(), flatten(attributes.get("init_parameters")));
  }
  for (size_t i = 0; i <= static_cast<size_t>(Sort::Alias); ++i) {
    const auto sort = static_cast<Sort>(i);
    if (kind == reflected_name(sort)) return type_from(kind, sort, attributes, resolver);
  }
  throw Error("rich-data-unknown-type", "rich data names the unknown type '{}'", kind);
}

}  // namespace bunraku::types
