#pragma once

#include "ruby/plugin/interface.h"

/// Exceptions, on their way across the boundary in either direction.
namespace bunraku::ruby {

/// Throws what a failed call into Ruby stands for.
[[noreturn]] void throw_failure(RubyOutcome outcome);

/// In a `catch` block of a callback: what Ruby is to raise in its place. If that comes back out of Ruby unchanged,
/// `throw_failure` throws the original again.
RubyOutcome park_current_exception() noexcept;

}  // namespace bunraku::ruby
