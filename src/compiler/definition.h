#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/source.h"
#include "support/symbol.h"
#include "value/type.h"

namespace bunraku {

class TypeSchema;
namespace ast {
struct Node;
struct Parameter;
}  // namespace ast

/// A parameter of a class, defined type, function, lambda or template.
struct Formal {
  Symbol name;
  const ast::Node* default_value = nullptr;
  TypeRef type;  ///< Null if it is untyped.
  Location location;
};

/// A class, a defined type or a node. The Loader owns it, and it lasts for many compiles.
struct Definition {
  enum class Sort : uint8_t { Class, DefinedType, Node };

  Sort sort = Sort::Class;
  Symbol name;  ///< In lower case; empty for the main class.
  /// Empty for a definition in the main manifest, and absent for one that no code defines, such as `settings`.
  std::optional<std::string> module;
  Location location;
  std::vector<Formal> parameters;
  std::vector<const ast::Node*> bodies;  ///< One, but for the main class, which has one for each file.
  Symbol parent;                         ///< The name of the class that it inherits, or empty.
  Value pattern;                         ///< The Regexp of a node that has one.

  const Formal* find_parameter(Symbol wanted) const;
};

/// What a resource's type name stands for: a type with providers, or a defined type. Neither is set for Class and Node.
struct ResourceSpec {
  Symbol name;  ///< Capitalised, as in references.
  const TypeSchema* schema = nullptr;
  const Definition* definition = nullptr;
};

}  // namespace bunraku
