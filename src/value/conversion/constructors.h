#pragma once

#include "value/type.h"

namespace bunraku::types {

/// One call of `new`.
struct Construction {
  std::span<const Value> arguments;
  TypeResolver* resolver;

  /// Undef if it was left out.
  Value operator[](size_t position) const { return position < arguments.size() ? arguments[position] : Value(); }
};

/// One way to make a value.
struct Constructor {
  TypeRef signature;  ///< A Tuple.
  Value (*make)(const Construction&);
};
using Constructors = std::vector<Constructor>;

/// A Tuple of `parameters`, of which the last `optional` may be left out.
TypeRef signature(std::vector<TypeRef> parameters, size_t optional = 0);

// Each gives the ways for one sort of type, in the order in which they are tried, or none if it is not its concern.
Constructors scalar_constructors(Sort sort);
Constructors collection_constructors(Sort sort);
Constructors rich_constructors(Sort sort);

}  // namespace bunraku::types
