#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"

/// rspec-puppet suites match on the class and message of Puppet's exceptions. In a process that runs them, an Error
/// carries those in a note, beside our own message. compiler/puppet_wording.h reads them.
namespace bunraku {

struct PuppetException {
  std::string ruby_class;
  std::string message;  ///< As Ruby's `message` gives it, so with any location.
};

/// Makes errors carry Puppet's exceptions. It holds for the rest of the process; call it once, at the start.
void use_puppet_wording();
bool uses_puppet_wording();

/// Replaces any that `error` carries already.
void attach_exception(Error& error, const PuppetException& exception);
std::optional<PuppetException> attached_exception(const Error& error);
/// The error as any other command would have it.
Error without_exception(const Error& error);

/// `error`, with the exception that `make` gives attached if Puppet's wording is in use.
template <class Make>
Error worded(Error error, const Make& make) {
  if (uses_puppet_wording()) attach_exception(error, make());
  return error;
}

/// " (file: F, line: L)", which is all that Puppet knows of a resource's location; empty if `location` is unknown.
std::string line_suffix(Location location);

}  // namespace bunraku
