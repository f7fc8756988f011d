#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace bunraku {

class Environment;

/// It says where the template was sought.
Error template_not_found(const Environment& environment, std::string_view name);
/// What `epp` takes `name` to mean, since the suffix may be left out.
std::string epp_file_name(std::string_view name);
/// For a `function` such as `file`, when none of its `names` exists.
Error file_not_found(std::string_view function, const std::vector<std::string>& names);

}  // namespace bunraku
