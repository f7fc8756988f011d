#pragma once

#include <string>
#include <vector>

#include "facts/configuration.h"
#include "value/value.h"

namespace bunraku::facts {

/// The facts.d folders that Facter reads for this user.
std::vector<std::string> default_external_folders();

/// Reads the data files and runs the programs in these folders. Names are in lower case. An earlier folder wins, and
/// within a folder the later file. A file that fails draws a message and gives nothing.
Hash read_external_facts(const std::vector<std::string>& folders, const Configuration& configuration);

/// The facts that FACTER_ variables give.
Hash environment_facts();

}  // namespace bunraku::facts
