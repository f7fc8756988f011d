#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/source.h"
#include "support/symbol_map.h"
#include "syntax/tree.h"

namespace bunraku {

class TypeSchema;

/// A class, a defined type or a node. The Loader owns it, and it lasts for many compiles.
struct Definition {
  enum class Sort : uint8_t { Class, DefinedType, Node };

  Sort sort = Sort::Class;
  Symbol name;  ///< In lower case; empty for the main class.
  /// Empty for a definition in the main manifest, and absent for one that no code defines, such as `settings`.
  std::optional<std::string> module;
  Location location;
  ast::Parameters parameters;
  std::vector<const ast::Node*> bodies;  ///< One, but for the main class, which has one for each file.
  Symbol parent;                         ///< The name of the class that it inherits, or empty.
  Value pattern;                         ///< The Regexp of a node that has one.
  SymbolMap<bool> parameter_names;       ///< Some defined types have hundreds.
};

/// Null if there is none of that name.
const ast::Parameter* find_parameter(ast::Parameters parameters, Symbol name);

/// What a resource's type name stands for: a type with providers, or a defined type, class or node.
struct ResourceSpec {
  Symbol name;  ///< Capitalised, as in references.
  const TypeSchema* schema = nullptr;
  const Definition* definition = nullptr;
};

}  // namespace bunraku
