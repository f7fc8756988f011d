#pragma once

#include "support/function_ref.h"
#include "syntax/tree.h"

namespace bunraku::ast {

/// Calls `visit` with each node directly below `node`, in the order of the source.
void each_child(const Node& node, FunctionRef<void(const Node&)> visit);

/// Null unless the node is a String that is written out.
const Value* literal_string(const Node& node);

}  // namespace bunraku::ast
