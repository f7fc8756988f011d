#pragma once

#include <string>

#include "environment/environment.h"

namespace bunraku::cli {

/// For `module list --explain`: each module's version and path, the copies that it hides, and what it lacks.
std::string explain_modules(const Environment& environment);
/// The same as data.
Value explain_modules_as_data(const Environment& environment);

}  // namespace bunraku::cli
