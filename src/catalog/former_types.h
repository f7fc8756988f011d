#pragma once

#include <string_view>

namespace bunraku {

class Error;

/// If `type`, in any case, has left Puppet's core for a module, throws `unknown` with a note that names the module.
void throw_if_former_core_type(Error& unknown, std::string_view type);

}  // namespace bunraku
