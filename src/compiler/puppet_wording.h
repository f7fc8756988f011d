#pragma once

#include <string>
#include <string_view>

#include "support/puppet_exception.h"

namespace bunraku::ast {
struct Node;
}

/// Errors as Puppet 8 would raise them, for rspec-puppet suites. Call `use_puppet_wording` before any compile.
///
/// Puppet's exception is attached where the error is thrown, if it takes more than our message to word it; otherwise
/// wording/messages.cpp derives it from our message. It is then wrapped on its way out, where Puppet wraps it.
namespace bunraku {

/// The whole message of a failed compile or validation, with its location, but without " on node NAME".
std::string puppet_message(const Error& error);
/// The name of the exception's class, such as "Puppet::PreformattedError".
std::string puppet_class(const Error& error);
/// Both, as far as the error has come.
PuppetException puppet_exception(const Error& error);

/// For `catch` blocks. Each does nothing unless Puppet's wording is in use.
namespace wording {

void leave_expression(Error& error, const ast::Node& node);
/// `declared` is the location of the instance.
void leave_defined_type(Error& error, Location declared);
/// `name` is as the manifest gives it. Both it and `path` are empty for an inline template.
void leave_erb_template(Error& error, std::string_view name, std::string_view path);
void leave_compile(Error& error);

}  // namespace wording
}  // namespace bunraku
