#pragma once

#include <memory>

#include "compiler/function.h"
#include "syntax/tree.h"

namespace bunraku {

class Loader;

/// A call of a function or a method, with its lambda if it has one.
Value evaluate_call(const ast::Call& node, Scope& scope);

/// A function written in Puppet.
std::unique_ptr<Function> make_puppet_function(const ast::FunctionDefinition& definition, Loader& loader);

}  // namespace bunraku
