// Whether a value is an instance of a type. Every typed parameter comes through here.

#include <algorithm>

#include "support/stack_guard.h"
#include "support/text.h"
#include "value/iteration.h"
#include "value/object.h"
#include "value/regexp.h"
#include "value/semver.h"
#include "value/sensitive.h"
#include "value/twinned.h"
#include "value/types/shape.h"
#include "value/uri.h"

namespace bunraku::types {
namespace {

bool is_instance(const Type& type, const Value& value, const Trail* trail = nullptr);

bool is_scalar_data(const Value& value) { return value.is_string() || value.is_number() || value.is_boolean(); }

bool is_scalar(const Value& value) {
  return is_scalar_data(value) || value.is(Kind::Regexp) || value.is(Kind::Timespan) || value.is(Kind::Timestamp) ||
         value.is(Kind::SemVer) || value.is(Kind::SemVerRange);
}

bool has_size(const Type& type, size_t count) { return !type.parts().sized || declared_size(type)->holds(count); }

bool is_only_value(const Type& type, const Value& value) {
  return only_value(type) == nullptr || *only_value(type) == value;
}

bool string_fits(const Type& type, const Value& value) {
  if (!type.parts().sized) return is_only_value(type, value);
  // A character takes one to four bytes, which mostly settles it without counting.
  const std::string_view text = value.as_string();
  const Size size = *declared_size(type);
  return (size.holds(text.size()) && size.holds((text.size() + 3) / 4)) || size.holds(utf8::count(text));
}

bool enum_has(const Type& type, std::string_view text) {
  const Array& options = type.parts().values;
  return std::ranges::any_of(options, [&](const Value& option) {
    return type.parts().ignore_case ? equals_ignoring_case(option.as_string(), text) : option.as_string() == text;
  });
}

bool pattern_matches(const Type& type, std::string_view text) {
  const Array& regexps = type.parts().values;
  return regexps.empty() ||
         std::ranges::any_of(regexps, [&](const Value& regexp) { return regexp.as<Regexp>().regex().matches(text); });
}

bool version_fits(const Type& type, const SemVer& version) {
  const Array& ranges = type.parts().values;
  return ranges.empty() || std::ranges::any_of(ranges, [&](const Value& range) {
           return range.as<SemVerRange>().includes(version.version());
         });
}

bool uri_fits(const Type& type, const Uri& uri) {
  if (only_value(type) == nullptr) return true;
  const Hash& constraints = only_value(type)->as_hash();
  return std::ranges::all_of(constraints, [&](const Hash::Entry& constraint) {
    return matches_option(uri.part(constraint.key.as_string()).value_or(Value()), constraint.value);
  });
}

bool array_fits(const Type& type, const Value& array) {
  if (!has_size(type, container_size(array))) return false;
  const Type& element = *type.inner();
  if (element.is(Sort::Any)) return true;
  check_stack();
  const Array& items = array.as_array();
  return std::ranges::all_of(items, [&](const Value& item) { return is_instance(element, item); });
}

bool hash_fits(const Type& type, const Value& hash) {
  if (!has_size(type, container_size(hash))) return false;
  const Type& key = *type.inner(0);
  const Type& value = *type.inner(1);
  if (key.is(Sort::Any) && value.is(Sort::Any)) return true;
  check_stack();
  const Hash& entries = hash.as_hash();
  return std::ranges::all_of(entries, [&](const Hash::Entry& entry) {
    return is_instance(key, entry.key) && is_instance(value, entry.value);
  });
}

bool struct_fits(const Type& type, const Hash& entries) {
  check_stack();
  size_t found = 0;
  for (size_t i = 0; i < member_count(type); ++i) {
    const StructMember member = member_at(type, i);
    const Value* value = entries.find(member.name);
    if (value == nullptr ? !member.optional() : !is_instance(member.type, *value)) return false;
    if (value != nullptr) ++found;
  }
  return found == entries.size();
}

bool iterable_fits(const Type& type, const Value& value) {
  if (type.inner() == nullptr || type.inner()->assignable(*plain(Sort::Any))) return is_iterable(value);
  return type.assignable(*infer_reduced(value));
}

bool object_fits(const ObjectType& type, const Value& value) {
  // In Puppet a type is itself an object.
  if (value.is(Kind::Type)) return &type == plain(Sort::Object).get();
  if (value.is(Kind::Runtime)) return type.assignable(*infer_reduced(value));
  const auto* object = value.get_if<Object>();
  if (object == nullptr || !type.base().assignable(object->type())) return false;
  const Array& options = type.parts().values;
  if (options.empty()) return true;
  const auto parameters = type.type_parameters();
  for (size_t i = 0; i < options.size(); ++i) {
    if (options[i].is_default()) continue;
    const std::optional<Value> actual = call_member(value, parameters[i]->name);
    if (!actual || !matches_option(*actual, options[i])) return false;
  }
  return true;
}

/// `trail` holds the aliases and Inits entered for this same value, so that one which leads back to itself ends.
bool is_instance(const Type& type, const Value& value, const Trail* trail) {
  const Type* inner = type.inner();
  switch (type.sort()) {
    case Sort::Any:
    case Sort::Unit: return true;
    case Sort::Undef: return value.is_undef();
    case Sort::Default: return value.is_default();
    case Sort::Scalar: return is_scalar(value);
    case Sort::ScalarData: return is_scalar_data(value);
    case Sort::Boolean: return value.is_boolean() && is_only_value(type, value);
    case Sort::Numeric: return value.is_number();
    case Sort::Integer: return value.is_integer() && range_covers(type, value, value);
    case Sort::Float: return value.is_float() && range_covers(type, value, value);
    case Sort::Timespan: return value.is(Kind::Timespan) && range_covers(type, value, value);
    case Sort::Timestamp: return value.is(Kind::Timestamp) && range_covers(type, value, value);
    case Sort::String: return value.is_string() && string_fits(type, value);
    case Sort::Enum: return value.is_string() && enum_has(type, value.as_string());
    case Sort::Pattern: return value.is_string() && pattern_matches(type, value.as_string());
    case Sort::Regexp: return value.is(Kind::Regexp) && is_only_value(type, value);
    case Sort::Binary: return value.is(Kind::Binary);
    case Sort::SemVer: return value.is(Kind::SemVer) && version_fits(type, value.as<SemVer>());
    case Sort::SemVerRange: return value.is(Kind::SemVerRange);
    case Sort::Uri: return value.is(Kind::Uri) && uri_fits(type, value.as<Uri>());
    case Sort::Collection: return value.is_container() && has_size(type, container_size(value));
    case Sort::Array: return value.is_array() && array_fits(type, value);
    case Sort::Hash: return value.is_hash() && hash_fits(type, value);
    case Sort::Tuple: return value.is_array() && fits_tuple(type, value.as_array());
    case Sort::Struct: return value.is_hash() && struct_fits(type, value.as_hash());
    case Sort::Variant:
      return std::ranges::any_of(type.parts().types,
                                 [&](const TypeRef& choice) { return is_instance(*choice, value, trail); });
    case Sort::Optional: return value.is_undef() || (inner != nullptr && is_instance(*inner, value, trail));
    case Sort::NotUndef: return !value.is_undef() && (inner == nullptr || is_instance(*inner, value, trail));
    case Sort::Type: return value.is(Kind::Type) && (inner == nullptr || inner->assignable(value.as<Type>()));
    case Sort::Sensitive: return value.is(Kind::Sensitive) && is_instance(*inner, value.as<Sensitive>().unwrap());
    case Sort::Iterable: return iterable_fits(type, value);
    case Sort::Iterator:
      return value.is(Kind::Iterator) && (inner == nullptr || type.assignable(*infer_reduced(value)));
    case Sort::Runtime: return value.is(Kind::Runtime) && type.assignable(*infer_reduced(value));
    case Sort::Object: return object_fits(static_cast<const ObjectType&>(type), value);
    case Sort::TypeSet: return value.is(Kind::Type) && value.as<Type>().is(Sort::TypeSet);
    case Sort::Init: {
      const Trail step{&type, nullptr, trail};
      return !step.repeats() && is_instance(*initializers_of(type), value, &step);
    }
    case Sort::Alias: {
      const Trail step{&type, nullptr, trail};
      return !step.repeats() && is_instance(type.resolved(), value, &step);
    }
    // Blocks and resources are not values: File['/a'] is a Type[File], and no File.
    case Sort::Callable:
    case Sort::CatalogEntry:
    case Sort::Resource:
    case Sort::Class:
    case Sort::Reference: return false;
  }
  return false;
}

}  // namespace

bool fits_tuple(const Type& tuple, std::span<const Value> values) {
  if (!size_of(tuple).holds(values.size())) return false;
  if (tuple.parts().types.empty()) return true;
  check_stack();
  for (size_t i = 0; i < values.size(); ++i) {
    if (!is_instance(tuple_element(tuple, i), values[i])) return false;
  }
  return true;
}

}  // namespace bunraku::types

namespace bunraku {

bool Type::instance(const Value& value) const { return types::is_instance(*this, value); }

}  // namespace bunraku
