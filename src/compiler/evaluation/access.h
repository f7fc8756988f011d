#pragma once

#include "syntax/tree.h"
#include "value/value.h"

namespace bunraku {

class Scope;

/// `Integer`, `File`, `Stdlib::Port`. Each is resolved once.
Value evaluate_type_name(const ast::TypeReference& node, Scope& scope);

/// `receiver[keys]`. A type with constant parameters is built once.
Value evaluate_access(const ast::Access& node, Scope& scope);

}  // namespace bunraku
