#pragma once

// Every user can read a process's arguments. These move those that hold one of the `known_secrets`, such as a URL with
// a password, to where the program also takes them. A command without a secret stays as it is.

#include <string>
#include <vector>

#include "support/process.h"

namespace bunraku::engine {

/// `-o NAME=value` goes into a configuration file.
void hide_apt_secrets(std::vector<std::string>& command, ProcessOptions& options);
/// For `pip install`. An index or a proxy goes into the environment, and further indexes, links and URLs to install
/// into a requirements file.
void hide_pip_secrets(std::vector<std::string>& command, ProcessOptions& options);
/// All the arguments go through a descriptor.
void hide_gem_secrets(std::vector<std::string>& command, ProcessOptions& options);

}  // namespace bunraku::engine
