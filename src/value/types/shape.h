#pragma once

#include <cstdint>
#include <optional>

#include "value/type.h"

/// For the code that takes types apart and puts them together.
namespace bunraku::types {

constexpr int64_t kUnbounded = INT64_MAX;

std::string_view sort_name(Sort sort);

/// How many characters, elements or entries a type allows.
struct Size {
  int64_t least = 0;
  int64_t most = kUnbounded;

  static Size exactly(size_t count) { return {static_cast<int64_t>(count), static_cast<int64_t>(count)}; }
  bool holds(size_t count) const { return covers(exactly(count)); }
  bool covers(Size other) const { return least <= other.least && other.most <= most; }
  bool operator==(const Size&) const = default;
};

/// The size that was written, if one was.
inline std::optional<Size> declared_size(const Type& type) {
  const Type::Parts& parts = type.parts();
  if (!parts.sized) return std::nullopt;
  return Size{parts.low.as_integer(), parts.high.is_undef() ? kUnbounded : parts.high.as_integer()};
}
/// The size that was written, or else that which the strings of a String or Enum, or the types of a Tuple, imply.
Size size_of(const Type& type);

TypeRef make(Sort sort, Type::Parts parts);
/// A copy of `type` that holds other types.
TypeRef with_inner(const Type& type, std::vector<TypeRef> inner);
/// A String, Collection, Array, Hash or Tuple.
TypeRef sized(Sort sort, std::vector<TypeRef> inner, std::optional<Size> size);
/// An Integer, Float, Timespan or Timestamp. Throws Error if `low` is above `high`.
TypeRef range(Sort sort, Value low, Value high);
/// Sorts the strings and drops repeats.
TypeRef enumeration(Array strings, bool ignore_case = false);
TypeRef pattern(std::string_view source);
TypeRef non_empty_string();
TypeRef pair_of(TypeRef key, TypeRef value);
/// A Variant of the values' detailed types; Unit if there are none.
TypeRef variant_of_values(const Array& values);
inline TypeRef type_of_sort(Sort sort) { return wrap(Sort::Type, plain(sort)); }
/// `constraints` are on the parts, by name.
TypeRef uri(Hash constraints);
/// A type that could not be resolved.
TypeRef unresolved(std::string_view text);

struct Field {
  std::string_view name;
  TypeRef type;
  bool required = true;
};
TypeRef record(const std::vector<Field>& fields);
/// A Struct of a URI's parts, all optional.
TypeRef uri_record(TypeRef port, const TypeRef& other);

/// One member of a Struct.
struct StructMember {
  const Value& name;
  const Type& key;
  const Type& type;

  bool optional() const { return key.is(Sort::Optional); }
};
inline size_t member_count(const Type& record) { return record.parts().values.size(); }
inline StructMember member_at(const Type& record, size_t index) {
  return {record.parts().values[index], *record.inner(2 * index), *record.inner(2 * index + 1)};
}

/// The type of a Tuple's element. The Tuple must have some.
inline const Type& tuple_element(const Type& tuple, size_t index) {
  const std::vector<TypeRef>& all = tuple.parts().types;
  return *(index < all.size() ? all[index] : all.back());
}
/// Whether the values, as an array, would be an instance of a Tuple.
bool fits_tuple(const Type& tuple, std::span<const Value> values);

/// The first of a type's values, such as the one string that it allows; null if it has none.
inline const Value* only_value(const Type& type) {
  return type.parts().values.empty() ? nullptr : type.parts().values.data();
}
inline TypeRef type_in(const Value& value) { return &value.as<Type>(); }
inline Value value_of(const Type* type) { return type != nullptr ? Value(TypeRef(type)) : Value(); }

/// Below, at or above zero, for two bounds of one kind.
int compare_bounds(const Value& a, const Value& b);
/// Whether the bounds of `outer` include `low` and `high`, which are undef for no bound.
bool range_covers(const Type& outer, const Value& low, const Value& high);

bool accepts_undef(const Type& type);
/// Whether a Callable, or an Optional or Variant of them.
bool is_callable(const Type& type);
/// A type parameter of a URI or Object type matches as an option of `case` does.
bool matches_option(const Value& value, const Value& option);

/// The simpler form that Puppet gives the right-hand side of an alias. It does not always accept the same values.
TypeRef normalize(const Type& type);

/// What `Init[T]` accepts, as a Variant.
TypeRef initializers_of(const Type& init);

/// The aliases that a walk has entered and not yet left, each with what it was compared to.
struct Trail {
  const void* alias;
  const void* subject;
  const Trail* outer;

  bool repeats() const {
    for (const Trail* step = outer; step != nullptr; step = step->outer) {
      if (step->alias == alias && step->subject == subject) return true;
    }
    return false;
  }
};

}  // namespace bunraku::types
