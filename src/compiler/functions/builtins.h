#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiler/call.h"

namespace bunraku {

/// The overloads of one built-in function; empty if there is none of that name.
std::span<const Builtin> find_builtin(std::string_view name);
std::vector<std::string> builtin_names();

}  // namespace bunraku
