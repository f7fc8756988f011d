#pragma once

#include <optional>
#include <string>
#include <vector>

#include "environment/settings.h"
#include "specs/inputs.h"

namespace bunraku::specs {

/// The specs of the module or control repository in the current directory.
struct Suite {
  Settings settings;
  std::vector<std::string> module_path;  ///< For the specs that name none.
  std::vector<std::string> arguments;    ///< RSpec's.
  size_t jobs = 1;
  bool is_control_repository = false;
  /// Narrows the files that the arguments choose. The paths are absolute.
  std::optional<std::vector<std::string>> only_files;
  /// If not null, each spec file runs in a new worker, so that no cache hides what it reads.
  InputCollector* collector = nullptr;
};

/// Runs RSpec in this process, whose Ruby must not have started, and gives its exit status.
int run_suite(const Suite& suite);

}  // namespace bunraku::specs
