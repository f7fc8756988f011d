#pragma once

#include <string_view>

#include "value/type.h"

namespace bunraku {

namespace ast {
struct Node;
struct TypeAlias;
}  // namespace ast

// Types from constant expressions: no variables and no calls. Failures throw Error. `resolver` may be null. A name
// that is neither built in nor known to it becomes a Sort::Reference, as in Puppet, which accepts no value.

/// "Optional[Array[String]]"
TypeRef parse_type(std::string_view text, TypeResolver* resolver = nullptr);
TypeRef evaluate_type(const ast::Node& expression, TypeResolver* resolver = nullptr);

/// The alias, Object type or TypeSet of `type Name = ...`, with its definition still pending. Make it known to the
/// resolver, so that the definition can mention it, and then call `resolved()`: the tree and the resolver are needed
/// only until that returns.
TypeRef define_type(const ast::TypeAlias& definition, TypeResolver* resolver);
/// The same for a name and a right-hand side, such as `Object[{...}]` from a Ruby data type.
TypeRef define_type(std::string_view name, const ast::Node& expression, TypeResolver* resolver);

/// For code that has no environment, such as the agent reading a catalog: every name that is not built in is taken
/// for a resource type.
class BuiltinTypes : public TypeResolver {
 public:
  TypeRef find_type(std::string_view name) override { return types::resource(name); }
  TypeRef parse(std::string_view text) override { return parse_type(text, this); }
};

}  // namespace bunraku
