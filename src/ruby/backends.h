#pragma once

#include <optional>

#include "compiler/call.h"
#include "ruby/plugin/interface.h"

/// Hiera backends that are written in Ruby. A compile calls them thousands of times, mostly to find nothing.
namespace bunraku::ruby {

/// Whether the last argument is a lookup context.
bool is_backend_call(const Call& call);

/// Calls the instance of a 4.x function; `overload` is as for Bunraku::Calls.modern. Nothing if the function has said
/// `not_found`, of which its lookup then knows.
std::optional<Value> call_backend(const Call& call, RubyHandle function, RubyHandle overload);

/// Lets Ruby call the methods of a lookup context.
void define_backend_callbacks();

}  // namespace bunraku::ruby
