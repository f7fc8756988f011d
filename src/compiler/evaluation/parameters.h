#pragma once

#include <string_view>

#include "compiler/call.h"
#include "support/function_ref.h"
#include "syntax/tree.h"
#include "value/type.h"

namespace bunraku {

class Declaration;

/// The type of a parameter or a result.
TypeRef evaluate_declared_type(const ast::Node& node, Scope& scope);

// The `bind_` functions set variables in the innermost frame of `scope`, evaluate the defaults that are needed, and
// check the values against their types. `subject` names the callee in errors.

/// For a lambda or a function. Surplus arguments are ignored.
void bind_by_position(std::string_view subject, ast::Parameters parameters, Arguments arguments, Scope& scope);
/// For a template. An undef argument takes the default.
void bind_by_name(std::string_view subject, ast::Parameters parameters, const Hash& arguments, Scope& scope);
/// For a class, a defined type or a node, whose new scope this is. A class's parameters may come from Hiera. What is
/// found or defaulted is set on the resource too.
void bind_resource(Declaration& resource, Scope& scope);

/// Throws Error unless the resource's attributes suit its type or definition.
void check_attributes(const Declaration& resource);

}  // namespace bunraku
