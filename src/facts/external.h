#pragma once

#include <string>
#include <vector>

#include "facts/configuration.h"
#include "value/value.h"

namespace bunraku::facts {

/// The facts.d directories that Facter reads for this user.
std::vector<std::string> default_external_directories();

/// Reads the data files and runs the programs in these directories. Names are in lower case. An earlier directory wins,
/// and within a directory the later file. A file that fails draws a message and gives nothing.
Hash read_external_facts(const std::vector<std::string>& directories, const Configuration& configuration);

/// The facts that FACTER_ variables give.
Hash environment_facts();

}  // namespace bunraku::facts
