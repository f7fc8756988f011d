#pragma once

#include <string>
#include <vector>

#include "deploy/release.h"
#include "deploy/sources.h"
#include "environment/environment.h"

namespace bunraku {

struct ModuleRequest {
  /// "author-name" or "author/name"; to install, also the path of a release's archive.
  std::string name;
  std::string version;     ///< A version or range; empty for any.
  std::string target_dir;  ///< Empty for the first directory of the module path.
  /// Overrules every check, and implies the next two.
  bool force = false;
  bool ignore_dependencies = false;
  bool ignore_changes = false;
};

struct ChangedModule {
  Release release;
  std::string directory;  ///< The directory that holds the module.
  std::string previous;   ///< The version that it replaced, if any.
};

/// `module install`, `upgrade` and `uninstall`. Vendored modules do not count as installed. Each change is made wholly
/// or not at all; a failed check throws Error. The first module of a result is the one that was asked for, and a result
/// is empty, after a notice, if there was nothing to do.
std::vector<ChangedModule> install_module(const Sources& sources, const Environment& environment,
                                          ModuleRequest request);
std::vector<ChangedModule> upgrade_module(const Sources& sources, const Environment& environment,
                                          ModuleRequest request);
ChangedModule uninstall_module(const Sources& sources, const Environment& environment, ModuleRequest request);

/// The result of an install or upgrade as a tree, in Puppet's form.
std::string draw_changed_modules(const std::vector<ChangedModule>& changed);

}  // namespace bunraku
