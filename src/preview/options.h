#pragma once

#include <string>

#include "store/selection.h"

namespace bunraku::preview {

/// What `diff`, `why` and `check` have in common.
struct Options {
  std::string repository = ".";    ///< Any directory within it.
  std::string facts_directory;     ///< Empty for the store.
  std::string catalogs_directory;  ///< Those of `diff --catalogs`.
  NodeSelection selection;
  std::string environment;  ///< What `$environment` is; empty for the setting.
  /// For an upgrade of Puppet, the profile of the old side. Each side then has the facts of its own profile's agent.
  std::string from_compat;
  /// Takes the modules that are in the checkout, and not those that the Puppetfile pins.
  bool installed_modules = false;
  /// If the repository is a module, its name. The environment then has only that, before the setting `modulepath`.
  std::string module;
  bool full = false;  ///< Compiles every node, and neither reads nor writes the cache.
  size_t jobs = 0;    ///< Compiles at once; 0 to suit the machine.
  double time_limit = 30;

  /// Where nothing else names the `environment`, a selection of exactly one does.
  void take_selected_environment() {
    const std::vector<std::string>& selected = selection.environments;
    if (environment.empty() && selected.size() == 1 && selected[0].find_first_of("!*?[{") == std::string::npos)
      environment = selected[0];
  }
};

}  // namespace bunraku::preview
