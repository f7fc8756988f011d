#pragma once

#include "syntax/tree.h"
#include "value/value.h"

namespace bunraku {

class Scope;

// The expressions that act on the catalog. Their values are what an arrow can join.

Value evaluate_resource(const ast::Resource& node, Scope& scope);
Value evaluate_defaults(const ast::ResourceDefaults& node, Scope& scope);
Value evaluate_override(const ast::ResourceOverride& node, Scope& scope);
Value evaluate_collector(const ast::Collector& node, Scope& scope);
Value evaluate_relationship(const ast::Relationship& node, Scope& scope);

}  // namespace bunraku
