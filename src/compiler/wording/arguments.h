#pragma once

#include <span>
#include <string_view>

#include "compiler/declaration.h"
#include "compiler/function.h"
#include "support/puppet_exception.h"
#include "syntax/tree.h"

/// Puppet's exceptions for arguments that do not suit their parameters. Each tells of all that is wrong with the call.
namespace bunraku::wording {

PuppetException rejected_call(std::span<const Signature> signatures, const Call& call);

/// For a function in the Puppet language, or for a lambda if `name` is "lambda".
PuppetException rejected_positional(std::string_view name, ast::Parameters parameters, Arguments arguments,
                                    Scope& scope);

/// For a class or an instance of a defined type.
PuppetException rejected_resource(const Declaration& resource);

/// For an EPP template.
PuppetException rejected_template(ast::Parameters parameters, const Hash& arguments, Scope& scope);

}  // namespace bunraku::wording
