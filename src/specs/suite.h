#pragma once

#include <string>
#include <vector>

#include "environment/settings.h"

namespace bunraku::specs {

/// The specs of the module or control repository in the current directory.
struct Suite {
  Settings settings;
  std::vector<std::string> module_path;  ///< For the specs that name none.
  std::vector<std::string> arguments;    ///< RSpec's.
  size_t jobs = 1;
};

/// Runs RSpec in this process, whose Ruby must not have started, and gives its exit status.
int run_suite(const Suite& suite);

}  // namespace bunraku::specs
