#pragma once

#include <string_view>

#include "value/type.h"

/// A type that is a value in a catalog is written as an object of one of Puppet's `Pcore::` types.
namespace bunraku::types {

/// `__ptype` and the attributes, whose values are still to be converted. A Struct's members are such hashes already.
Hash reflect(const Type& type);

/// The reverse: `kind` is what `__ptype` said, and `attributes` are converted. A `Pcore::StructElement` gives its
/// attributes back. Throws Error if they make no type.
Value unreflect(std::string_view kind, const Hash& attributes, TypeResolver* resolver);

}  // namespace bunraku::types
