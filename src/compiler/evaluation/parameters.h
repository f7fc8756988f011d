#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/call.h"
#include "support/error.h"
#include "support/function_ref.h"
#include "syntax/tree.h"
#include "value/type.h"

namespace bunraku {

class Declaration;
class RubyHost;
struct ResourceSpec;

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

/// Whether a resource of this type, or this class, may have the attribute.
bool accepts_attribute(const ResourceSpec& spec, Symbol name, RubyHost& ruby);
/// For suggestions.
std::vector<std::string> attribute_names_of(const ResourceSpec& spec);
Error unknown_parameter(std::string_view subject, std::string_view name, const std::vector<std::string>& known);
/// Throws Error unless the resource's attributes suit its type or definition.
void check_attributes(const Declaration& resource);

}  // namespace bunraku
