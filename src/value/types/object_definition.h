#pragma once

#include "value/object.h"

namespace bunraku::types {

/// Reads the hash in `Object[{...}]` for `type`, and throws Error if it is invalid.
ObjectType::Declaration read_declaration(const ObjectType& type, const Value& definition);
/// The reverse, without the name.
void write_declaration(Hash& out, const ObjectType::Declaration& declaration);

}  // namespace bunraku::types
