#pragma once

#include <string>
#include <string_view>

#include "support/error.h"

/// Errors as Puppet 8 would raise them, for rspec-puppet suites, which match on an exception's class and message.
/// An Error keeps our own message in any case.
namespace bunraku {

/// Makes errors carry what the functions below need. It holds for the rest of the process; call it once, at the start.
void use_puppet_wording();
/// Whether `use_puppet_wording` has been called.
bool uses_puppet_wording();

/// The whole message of a failed compile or validation, with its location, but without " on node NAME".
std::string puppet_message(const Error& error);
/// The name of the exception's class, such as "Puppet::PreformattedError". It lasts as long as `error`.
std::string_view puppet_class(const Error& error);

}  // namespace bunraku
