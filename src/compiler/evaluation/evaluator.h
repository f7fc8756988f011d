#pragma once

#include "syntax/tree.h"
#include "value/value.h"

namespace bunraku {

class Scope;

/// The value of an expression or statement. An Error that has no location yet gets that of the innermost node.
Value evaluate(const ast::Node& node, Scope& scope);

/// Appends the value of each node to `out`, and the elements of each `*array`.
void evaluate_into(Array& out, ast::Nodes nodes, Scope& scope);

/// `node` without any parentheses around it.
const ast::Node& unparenthesized(const ast::Node& node);

}  // namespace bunraku
