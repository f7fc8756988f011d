// `Type[parameters]`.

#include <algorithm>

#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/object.h"
#include "value/regexp.h"
#include "value/semver.h"
#include "value/time.h"
#include "value/types/shape.h"
#include "value/uri.h"

namespace bunraku::types {
namespace {

using Keys = std::span<const Value>;

Error wrong_parameter(const Type& base, std::string_view wanted, const Value& given) {
  return Error("type-parameter-kind", "{}[] takes {} here, not {}", base.name(), wanted, a_type_label(given));
}

void expect_count(const Type& base, Keys keys, size_t least, size_t most) {
  if (keys.size() >= least && keys.size() <= most) return;
  std::string wanted = std::to_string(least);
  if (most != least) wanted += most == SIZE_MAX ? " or more" : " to " + std::to_string(most);
  throw Error("type-parameter-count", "{}[] takes {} parameter{}, not {}", base.name(), wanted, most == 1 ? "" : "s",
              keys.size());
}

TypeRef type_parameter(const Type& base, const Value& key) {
  if (!key.is(Kind::Type)) throw wrong_parameter(base, "a type", key);
  return type_in(key);
}

std::vector<TypeRef> type_parameters(const Type& base, Keys keys) {
  return vector_of<TypeRef>(keys, [&](const Value& key) { return type_parameter(base, key); });
}

/// Where Puppet does not insist on a type, a string names a Ruby class and any other value stands for its type.
TypeRef implied_type(const Value& key) {
  if (key.is(Kind::Type)) return type_in(key);
  if (key.is_string()) return make(Sort::Runtime, {.values = {Value::string("ruby"), key}});
  return infer_generalized(key);
}

Value bound(const Type& base, Sort sort, const Value& key) {
  if (key.is_default()) return {};
  if (sort == Sort::Timespan || sort == Sort::Timestamp)
    return key.is_undef() ? key : new_instance(*plain(sort), {&key, 1});
  if (sort == Sort::Float && key.is_number()) return Value::floating(key.as_number());
  if (!key.is_integer())
    throw wrong_parameter(base, sort == Sort::Float ? "a number or default" : "an Integer or default", key);
  return key;
}

TypeRef bounded(const Type& base, Sort sort, Keys keys) {
  expect_count(base, keys, 1, 2);
  return range(sort, bound(base, sort, keys[0]), keys.size() == 2 ? bound(base, sort, keys[1]) : Value());
}

/// From one or two bounds, or an Integer type. Nothing if there are no keys.
std::optional<Size> size_parameter(const Type& base, Keys keys) {
  if (keys.empty()) return std::nullopt;
  const auto* given = keys.size() == 1 ? keys[0].get_if<Type>() : nullptr;
  const TypeRef limits = given != nullptr && given->is(Sort::Integer) ? given : bounded(base, Sort::Integer, keys);
  const Type::Parts& parts = limits->parts();
  return Size{parts.low.is_undef() ? -1 : parts.low.as_integer(),
              parts.high.is_undef() ? kUnbounded : parts.high.as_integer()};
}

/// Removes up to two bounds from the end of `keys`.
std::optional<Size> trailing_size(const Type& base, Keys& keys) {
  const auto is_bound = [](const Value& key) { return key.is_integer() || key.is_default(); };
  size_t count = 0;
  while (count < 2 && count < keys.size() && is_bound(keys[keys.size() - 1 - count])) ++count;
  const Keys bounds = keys.last(count);
  keys = keys.first(keys.size() - count);
  return size_parameter(base, bounds);
}

/// An Array or a Hash: `width` types and then perhaps a size, or two bounds alone.
TypeRef container(const Type& base, size_t width, Keys keys) {
  expect_count(base, keys, width, width + 2);
  if (keys.size() == 2 && !keys[0].is(Kind::Type)) {
    return sized(base.sort(), std::vector<TypeRef>(width, plain(Sort::Any)), size_parameter(base, keys));
  }
  return sized(base.sort(), type_parameters(base, keys.first(width)), size_parameter(base, keys.subspan(width)));
}

TypeRef tuple(const Type& base, Keys keys) {
  const std::optional<Size> size = trailing_size(base, keys);
  expect_count(base, keys, 1, SIZE_MAX);
  return sized(Sort::Tuple, type_parameters(base, keys), size);
}

TypeRef callable_with(const Type& base, Keys keys) {
  TypeRef result;
  if (!keys.empty() && keys[0].is_array()) {
    expect_count(base, keys, 2, 2);
    if (const TypeRef given = type_parameter(base, keys[1]); !given->is(Sort::Any)) result = given;
    keys = keys[0].as_array();
  }
  TypeRef block;
  if (!keys.empty() && keys.back().is(Kind::Type) && is_callable(keys.back().as<Type>())) {
    block = type_in(keys.back());
    keys = keys.first(keys.size() - 1);
  }
  const std::optional<Size> size = trailing_size(base, keys);
  std::vector<TypeRef> parameters = vector_of<TypeRef>(keys, implied_type);
  if (parameters.empty() && size && size->most > 0) parameters.push_back(plain(Sort::Unit));
  return make(Sort::Callable, {.types = {sized(Sort::Tuple, std::move(parameters), size), block, result}});
}

Field struct_field(const Type& base, const Hash::Entry& entry) {
  const TypeRef type = implied_type(entry.value);
  if (entry.key.is_string() && !entry.key.as_string().empty())
    return {entry.key.as_string(), type, !accepts_undef(*type)};
  const auto* key = entry.key.get_if<Type>();
  const bool wrapped = key != nullptr && (key->is(Sort::Optional) || key->is(Sort::NotUndef));
  const Type* name = wrapped ? key->inner() : key;
  if (name == nullptr || !(name->is(Sort::String) || (name->is(Sort::Enum) && !wrapped)) ||
      name->parts().values.size() != 1) {
    throw wrong_parameter(base, "keys that are names, Optional['name'] or NotUndef['name']", entry.key);
  }
  return {only_value(*name)->as_string(), type, !key->is(Sort::Optional)};
}

TypeRef structure(const Type& base, Keys keys) {
  expect_count(base, keys, 1, 1);
  if (!keys[0].is_hash()) throw wrong_parameter(base, "a Hash", keys[0]);
  return record(
      vector_of<Field>(keys[0].as_hash(), [&](const Hash::Entry& entry) { return struct_field(base, entry); }));
}

TypeRef enum_of(const Type& base, Keys keys) {
  const bool has_flag = !keys.empty() && keys.back().is_boolean();
  const Keys strings = keys.first(keys.size() - (has_flag ? 1 : 0));
  expect_count(base, strings, 1, SIZE_MAX);
  for (const Value& key : strings) {
    if (!key.is_string()) throw wrong_parameter(base, "a String", key);
  }
  return enumeration(Array(strings.begin(), strings.end()), has_flag && keys.back().as_boolean());
}

Value regexp_parameter(const Type& base, const Value& key) {
  if (key.is(Kind::Regexp)) return key;
  if (!key.is_string()) throw wrong_parameter(base, "a String or a Regexp", key);
  return Regexp::parse(key.as_string());
}

TypeRef pattern_of(const Type& base, Keys keys) {
  expect_count(base, keys, 1, SIZE_MAX);
  Array regexps;
  const auto add = [&](const Value& regexp) {
    if (!contains(regexps, regexp)) regexps.push_back(regexp);
  };
  for (const Value& key : keys) {
    const auto* type = key.get_if<Type>();
    if (type == nullptr || !(type->is(Sort::Pattern) || type->is(Sort::Regexp))) {
      add(regexp_parameter(base, key));
    } else if (type->is(Sort::Regexp) && only_value(*type) == nullptr) {
      add(Value::make<Regexp>(""));
    } else {
      std::ranges::for_each(type->parts().values, add);
    }
  }
  return make(Sort::Pattern, {.values = std::move(regexps)});
}

TypeRef versions(const Type& base, Keys keys) {
  expect_count(base, keys, 1, SIZE_MAX);
  Array ranges;
  for (const Value& key : keys) {
    if (!key.is_string() && !key.is(Kind::SemVerRange)) throw wrong_parameter(base, "a String or a SemVerRange", key);
    ranges.push_back(key.is_string() ? SemVerRange::parse(key.as_string()) : key);
  }
  return make(Sort::SemVer, {.values = SemVerRange::merged(std::move(ranges))});
}

TypeRef uri_with(const Value& key) {
  if (key.is_string()) return uri(Uri::parse(key.as_string()).as<Uri>().constraints());
  const TypeRef presence = variant({plain(Sort::Undef), type_of_sort(Sort::NotUndef), type_of_sort(Sort::Undef)});
  const TypeRef text = variant({non_empty_string(), plain(Sort::Regexp), presence});
  assert_instance(*uri_record(variant({integer(0, {}), presence}), text), key, "URI[]");
  return uri(key.as_hash());
}

TypeRef wrapper(const Type& base, Keys keys) {
  if (keys.empty() && base.is(Sort::NotUndef)) return plain(Sort::NotUndef);
  expect_count(base, keys, 1, 1);
  const bool takes_string = base.is(Sort::Optional) || base.is(Sort::NotUndef);
  return wrap(base.sort(), takes_string && keys[0].is_string() ? exact_string(keys[0]) : type_parameter(base, keys[0]));
}

TypeRef runtime(const Type& base, Keys keys) {
  expect_count(base, keys, 2, 2);
  for (const Value& key : keys) {
    if (!key.is_string() || key.as_string().empty()) throw wrong_parameter(base, "a String that is not empty", key);
  }
  return make(Sort::Runtime, {.values = Array(keys.begin(), keys.end())});
}

/// The arguments for an Object type's type parameters, given in order or by name.
TypeRef object_with(const ObjectType& base, Keys keys) {
  if (base.name() == "Object") {
    expect_count(base, keys, 1, 1);
    if (keys[0].is_hash() && keys[0].as_hash().empty()) return plain(Sort::Object);
    return ObjectType::define("", keys[0]);
  }
  const auto declared = base.type_parameters();
  if (declared.empty() || !base.parts().values.empty()) {
    throw Error("type-not-parameterized", "the type {} takes no parameters", base.to_source());
  }
  Array arguments(declared.size(), Value::default_value());
  if (keys.size() == 1 && keys[0].is_hash() && !declared[0]->type->instance(keys[0])) {
    for (const Hash::Entry& entry : keys[0].as_hash()) {
      const auto found = std::ranges::find_if(declared, [&](const auto* one) { return entry.key == one->name; });
      if (found == declared.end())
        throw Error("type-parameter-unknown", "{} has no type parameter '{}'", base.name(), display(entry.key));
      arguments[static_cast<size_t>(found - declared.begin())] = entry.value;
    }
  } else {
    std::copy_n(keys.begin(), std::min(keys.size(), arguments.size()), arguments.begin());
  }
  size_t given = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].is_default()) continue;
    assert_instance(*declared[i]->type, arguments[i],
                    fmt::format("{}[]: parameter '{}'", base.name(), declared[i]->name));
    ++given;
  }
  if (given == 0)
    throw Error("type-parameter-count", "{}[] needs at least one parameter that is not default", base.name());
  return make_ref<ObjectType>(base, std::move(arguments));
}

/// `keys` hold no arrays.
TypeRef with_flat_parameters(const Type& base, Keys keys) {
  switch (base.sort()) {
    case Sort::Integer:
    case Sort::Float:
    case Sort::Timespan:
    case Sort::Timestamp: return bounded(base, base.sort(), keys);
    case Sort::String:
    case Sort::Collection: expect_count(base, keys, 1, 2); return sized(base.sort(), {}, size_parameter(base, keys));
    case Sort::Boolean:
      expect_count(base, keys, 1, 1);
      if (!keys[0].is_boolean()) throw wrong_parameter(base, "true or false", keys[0]);
      return make(Sort::Boolean, {.values = {keys[0]}});
    case Sort::Regexp:
      expect_count(base, keys, 1, 1);
      return make(Sort::Regexp, {.values = {regexp_parameter(base, keys[0])}});
    case Sort::Enum: return enum_of(base, keys);
    case Sort::Pattern: return pattern_of(base, keys);
    case Sort::SemVer: return versions(base, keys);
    case Sort::Uri: expect_count(base, keys, 1, 1); return uri_with(keys[0]);
    case Sort::Array: return container(base, 1, keys);
    case Sort::Hash: return container(base, 2, keys);
    case Sort::Tuple: return tuple(base, keys);
    case Sort::Variant: expect_count(base, keys, 1, SIZE_MAX); return variant(type_parameters(base, keys));
    case Sort::Optional:
    case Sort::NotUndef:
    case Sort::Type:
    case Sort::Sensitive:
    case Sort::Iterable:
    case Sort::Iterator: return wrapper(base, keys);
    case Sort::Runtime: return runtime(base, keys);
    case Sort::Object: return object_with(static_cast<const ObjectType&>(base), keys);
    case Sort::TypeSet: throw Error("type-set-unnamed", "a TypeSet needs a name: write `type Name = TypeSet[{{...}}]`");
    case Sort::Reference: throw Error("unknown-type", "there is no type '{}'", only_value(base)->as_string());
    default: throw Error("type-not-parameterized", "the type {} takes no parameters", base.name());
  }
}

TypeRef named_resource_type(const Type& base, const Value& key) {
  const auto* type = key.get_if<Type>();
  if (type != nullptr && type->is(Sort::Resource) && !type->resource_type().empty())
    return resource(type->resource_type());
  if (!key.is_string()) throw wrong_parameter(base, "a resource type or its name", key);
  const std::string_view name = without_prefix(key.as_string(), "::");
  if (!is_qualified_name(name, is_alpha))
    throw Error("resource-type-name", "'{}' is not a name for a resource type", name);
  return resource(name);
}

TypeRef reference_to(const Type& base, const Value& title) {
  if (!title.is_string()) {
    throw Error("reference-title", "the title in {}[] must be a String, not {}", base.resource_type(),
                a_type_label(title));
  }
  if (base.is(Sort::Resource)) return make(Sort::Resource, {.low = base.parts().low, .high = title});
  const std::string name = ascii_lower(without_prefix(title.as_string(), "::"));
  if (!is_qualified_name(name, is_lower))
    throw Error("class-name", "'{}' is not a name for a class", title.as_string());
  return class_reference(name);
}

/// One title gives one reference; several, or an array of any length, give an array.
Value references(const Type& base, Keys keys) {
  if (keys.empty()) expect_count(base, keys, 1, SIZE_MAX);
  if (base.is(Sort::Resource) && base.resource_type().empty()) {
    const TypeRef type = named_resource_type(base, keys[0]);
    return keys.size() == 1 ? Value(type) : references(*type, keys.subspan(1));
  }
  if (keys.size() == 1 && !keys[0].is_array()) return keys[0].is_undef() ? Value() : Value(reference_to(base, keys[0]));
  Array all;
  for (const Value& title : flatten(keys)) {
    if (!title.is_undef()) all.emplace_back(reference_to(base, title));
  }
  return Value::array(std::move(all));
}

}  // namespace
}  // namespace bunraku::types

namespace bunraku {

Value parameterize(const Type& base, std::span<const Value> arguments) {
  switch (base.sort()) {
    case Sort::Resource:
    case Sort::Class: return types::references(base, arguments);
    case Sort::Callable: return types::callable_with(base, arguments);
    case Sort::Struct: return types::structure(base, arguments);
    case Sort::Init:
      types::expect_count(base, arguments, 1, SIZE_MAX);
      return types::make(Sort::Init, {.types = {types::type_parameter(base, arguments[0])},
                                      .values = Array(arguments.begin() + 1, arguments.end())});
    default: return types::with_flat_parameters(base, flatten(arguments));
  }
}

}  // namespace bunraku
