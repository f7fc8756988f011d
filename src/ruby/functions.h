#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "compiler/function.h"

namespace bunraku::ruby {

/// Runs the file, which must define the function `name` with `Puppet::Functions.create_function`.
std::unique_ptr<Function> load_function(std::string_view name, const std::string& path);
/// The same for `Puppet::Parser::Functions.newfunction`.
std::unique_ptr<Function> load_legacy_function(std::string_view name, const std::string& path);
/// Null unless a call of `newfunction` has defined it already.
std::unique_ptr<Function> find_legacy_function(std::string_view name);
/// The instance of a function of the 4.x API; undef for any other function.
Value instance_of(const Function& function);

void define_dispatch_callbacks();

}  // namespace bunraku::ruby
