// The type of a value, and the type that several have in common.

#include <algorithm>

#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/iteration.h"
#include "value/object.h"
#include "value/semver.h"
#include "value/sensitive.h"
#include "value/types/shape.h"
#include "value/uri.h"

namespace bunraku::types {
namespace {

TypeRef only(Sort sort, const Value& value) { return make(sort, {.values = {value}}); }

TypeRef object_type_of(const Object& object) {
  Array arguments;
  for (const auto* parameter : object.type().type_parameters()) arguments.push_back(object.get(parameter->name));
  if (arguments.empty()) return &object.type();
  return make_ref<ObjectType>(object.type(), std::move(arguments));
}

TypeRef runtime_type_of(const Rich& value) {
  const std::string name = value.class_name();
  if (TypeRef known = core(name); known && known->is(Sort::Object) && contains(name, "::")) return known;
  Array parameters{Value::string("ruby")};
  if (!name.empty()) parameters.push_back(Value::string(name));
  return make(Sort::Runtime, {.values = std::move(parameters)});
}

/// `values` is not empty.
TypeRef common_type_of(const Array& values) {
  // Strings add up to an Enum, which is quicker to make in one go.
  if (std::ranges::all_of(values, [](const Value& value) { return value.is_string(); })) {
    TypeRef all = enumeration(values);
    return all->parts().values.size() == 1 ? exact_string(values[0]) : all;
  }
  TypeRef common = plain(Sort::Undef);
  for (const Value& value : values) common = common_type(*common, *infer_reduced(value));
  return common;
}

TypeRef hash_type_of(const Hash& entries, TypeRef (*type_of_all)(const Array&)) {
  if (entries.empty()) return sized(Sort::Hash, std::vector<TypeRef>(2), Size{0, 0});
  return sized(Sort::Hash, {type_of_all(entries.keys()), type_of_all(entries.values())}, Size::exactly(entries.size()));
}

TypeRef detailed_hash_type(const Hash& entries) {
  std::vector<Field> fields;
  for (const Hash::Entry& entry : entries) {
    if (!entry.key.is_string() || entry.key.as_string().empty()) return hash_type_of(entries, variant_of_values);
    fields.push_back({entry.key.as_string(), {}});
  }
  for (size_t i = 0; i < fields.size(); ++i) fields[i].type = infer_detailed(entries.entry(i).value);
  return record(fields);
}

const Value& wider_bound(const Value& a, const Value& b, int direction) {
  if (a.is_undef() || b.is_undef()) return a.is_undef() ? a : b;
  return compare_bounds(a, b) * direction >= 0 ? a : b;
}

template <class Items>
Items concatenated(Items first, const Items& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

TypeRef common_string_type(const Type& a, const Type& b) {
  if (a.parts().sized && b.parts().sized) {
    return sized(Sort::String, {},
                 Size{std::min(size_of(a).least, size_of(b).least), std::max(size_of(a).most, size_of(b).most)});
  }
  if (only_value(a) != nullptr && only_value(b) != nullptr)
    return enumeration(concatenated(a.parts().values, b.parts().values));
  return plain(a.is(Sort::Enum) || b.is(Sort::Enum) ? Sort::Enum : Sort::String);
}

TypeRef common_inner(const Type& a, const Type& b, size_t index) {
  return common_type(*a.inner(index), *b.inner(index));
}

/// For two types of one sort, neither of which accepts the other. Null if the sort has no rule of its own.
TypeRef common_type_of_sort(const Type& a, const Type& b) {
  const Type::Parts& first = a.parts();
  const Type::Parts& second = b.parts();
  switch (a.sort()) {
    case Sort::Array: return array_of(common_inner(a, b, 0));
    case Sort::Hash: return hash_of(common_inner(a, b, 0), common_inner(a, b, 1));
    case Sort::Integer:
    case Sort::Float:
      return range(a.sort(), wider_bound(first.low, second.low, -1), wider_bound(first.high, second.high, 1));
    case Sort::Resource: return first.low == second.low ? resource(a.resource_type()) : plain(Sort::Resource);
    case Sort::Pattern: return normalize(*variant({&a, &b}));
    case Sort::Variant: return variant({&a, &b});
    case Sort::Type: return wrap(Sort::Type, common_inner(a, b, 0));
    case Sort::Class:
    case Sort::Regexp:
    case Sort::Callable: return plain(a.sort());
    default: return {};
  }
}

}  // namespace
}  // namespace bunraku::types

namespace bunraku {

TypeRef common_type(const Type& a, const Type& b) {
  check_stack();
  for (const Sort ignored : {Sort::Undef, Sort::Unit}) {
    if (a.is(ignored)) return &b;
    if (b.is(ignored)) return &a;
  }
  if (a.assignable(b)) return &a;
  if (b.assignable(a)) return &b;
  const auto is_string_type = [](const Type& type) { return type.is(Sort::String) || type.is(Sort::Enum); };
  if (is_string_type(a) && is_string_type(b)) return types::common_string_type(a, b);
  if (a.sort() == b.sort()) {
    if (TypeRef common = types::common_type_of_sort(a, b)) return common;
  }
  for (const TypeRef& wide : {types::plain(Sort::Numeric), types::plain(Sort::ScalarData), types::plain(Sort::Scalar),
                              types::data(), types::rich_data()}) {
    if (wide->assignable(a) && wide->assignable(b)) return wide;
  }
  return types::plain(Sort::Any);
}

TypeRef infer_reduced(const Value& value) {
  check_stack();
  switch (value.kind()) {
    case Kind::Undef: return types::plain(Sort::Undef);
    case Kind::Default: return types::plain(Sort::Default);
    case Kind::Boolean: return types::only(Sort::Boolean, value);
    case Kind::Integer: return types::range(Sort::Integer, value, value);
    case Kind::Float: return types::range(Sort::Float, value, value);
    case Kind::Timespan: return types::range(Sort::Timespan, value, value);
    case Kind::Timestamp: return types::range(Sort::Timestamp, value, value);
    case Kind::String: return types::exact_string(value);
    case Kind::Regexp: return types::only(Sort::Regexp, value);
    case Kind::Array: {
      const Array& items = value.as_array();
      return types::sized(Sort::Array, {items.empty() ? TypeRef() : types::common_type_of(items)},
                          types::Size::exactly(items.size()));
    }
    case Kind::Hash: return types::hash_type_of(value.as_hash(), types::common_type_of);
    case Kind::Type: return types::wrap(Sort::Type, types::type_in(value));
    case Kind::Sensitive: return types::wrap(Sort::Sensitive, infer_reduced(value.as<Sensitive>().unwrap()));
    case Kind::Binary: return types::plain(Sort::Binary);
    case Kind::SemVer: return types::plain(Sort::SemVer);
    case Kind::SemVerRange: return types::plain(Sort::SemVerRange);
    case Kind::Uri: return types::uri(value.as<Uri>().constraints());
    case Kind::Object: return types::object_type_of(value.as<Object>());
    case Kind::Iterator: return types::wrap(Sort::Iterator, value.as<Iterator>().element_type().get_if<Type>());
    case Kind::Runtime: return types::runtime_type_of(value.as_rich());
  }
  return types::plain(Sort::Any);
}

TypeRef infer_detailed(const Value& value) {
  check_stack();
  if (value.is_hash() && !value.as_hash().empty()) return types::detailed_hash_type(value.as_hash());
  if (value.is_array() && !value.as_array().empty())
    return types::make(Sort::Tuple, {.types = vector_of<TypeRef>(value.as_array(), infer_detailed)});
  if (const auto* version = value.get_if<SemVer>()) {
    return types::only(Sort::SemVer, SemVerRange::between(&version->version(), &version->version(), false));
  }
  return infer_reduced(value);
}

TypeRef infer_generalized(const Value& value) { return generalize(*infer_reduced(value)); }

TypeRef generalize(const Type& type) {
  check_stack();
  std::vector<TypeRef> inner = type.parts().types;
  for (size_t i = 0; i < inner.size(); ++i) {
    const bool is_member_name = type.is(Sort::Struct) && i % 2 == 0;
    if (inner[i] && !is_member_name) inner[i] = generalize(*inner[i]);
  }
  switch (type.sort()) {
    case Sort::Boolean:
    case Sort::Integer:
    case Sort::Float:
    case Sort::Timespan:
    case Sort::Timestamp:
    case Sort::String:
    case Sort::Uri:
    case Sort::Collection: return types::plain(type.sort());
    case Sort::Enum:
      return type.parts().values.empty() ? types::plain(Sort::String)
                                         : types::sized(Sort::String, {}, types::size_of(type));
    case Sort::Array: return types::array_of(inner[0]);
    case Sort::Hash: return types::size_of(type).most == 0 ? TypeRef(&type) : types::hash_of(inner[0], inner[1]);
    case Sort::Variant: return types::variant(std::move(inner));
    case Sort::Object: return &static_cast<const ObjectType&>(type).base();
    default: return inner.empty() ? TypeRef(&type) : types::with_inner(type, std::move(inner));
  }
}

std::string_view type_name_of(const Value& value) {
  switch (value.kind()) {
    case Kind::Array: return "Array";
    case Kind::Hash: return "Hash";
    case Kind::Sensitive: return "Sensitive";
    case Kind::Iterator: return "Iterator";
    case Kind::Object: return value.as<Object>().type().name();
    // The name of each remaining type is a constant, or that of a built-in type.
    default: return infer_reduced(value)->name();
  }
}

}  // namespace bunraku
