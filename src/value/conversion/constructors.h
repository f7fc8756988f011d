#pragma once

#include "value/type.h"
#include "value/types/shape.h"

namespace bunraku::types {

/// One call of `new`.
struct Construction {
  std::span<const Value> arguments;
  TypeResolver* resolver;

  /// Undef if it was left out.
  Value operator[](size_t position) const { return position < arguments.size() ? arguments[position] : Value(); }
  /// The same where the arguments may also come as one hash, in which this one has `key`.
  Value get(size_t position, std::string_view key) const {
    return arguments[0].is_hash() ? arguments[0].get(key) : (*this)[position];
  }
};

/// One way to make a value.
struct Constructor {
  TypeRef signature;  ///< A Tuple.
  Value (*make)(const Construction&);
};
using Constructors = std::vector<Constructor>;

/// A Tuple of `parameters`, of which the last `optional` may be left out.
TypeRef signature(std::vector<TypeRef> parameters, size_t optional = 0);

/// Adds two constructors to `ways`: for the arguments in order, and for one hash of them.
Constructors with_both_forms(Constructors ways, const std::vector<Field>& fields, Value (*make)(const Construction&));

// Each gives the ways for one sort of type, in the order in which they are tried, or none if it is not its concern.
Constructors scalar_constructors(Sort sort);
Constructors collection_constructors(Sort sort);
Constructors rich_constructors(Sort sort);

}  // namespace bunraku::types
