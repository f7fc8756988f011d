#pragma once

#include "value/object.h"

/// The annotation `RubyMethod`, which gives the Ruby code of an Object type's function or derived attribute.
namespace bunraku {

/// The annotation's hash, with `body` and perhaps `parameters`. Undef if the member has none.
Value ruby_method_of(const ObjectType::Member& member);

/// Calls the annotated member `name`. The arguments are checked. `block` may be null.
using RubyMethodCaller = Value (*)(const Object& self, std::string_view name, std::span<const Value> arguments,
                                   const MethodBlock* block);
/// One for the process, as Ruby is. Null until the bridge to Ruby sets it.
RubyMethodCaller& ruby_method_caller();

}  // namespace bunraku
