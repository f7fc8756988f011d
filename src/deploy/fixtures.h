#pragma once

#include <string>
#include <vector>

namespace bunraku {

class Settings;

/// Whether `root` holds a site, and not one module.
bool is_control_repository(const std::string& root);
/// The name of the module in `root`: from its metadata.json, or else from the directory.
std::string own_module_name(const std::string& root);

/// Provides the modules that the specs of the module or control repository in `root` need, and returns the module path
/// on which they run, as absolute directories. docs/testing.md has the rules.
///
/// Modules go through the deploy cache into spec/fixtures/modules. One that is there stays at its version, with no use
/// of the network, until its entry changes or `update` asks for the newest that the entry allows. Nothing that somebody
/// else has put there is changed. Fetches run in child processes, so call this before Ruby starts. Throws Error.
std::vector<std::string> prepare_fixtures(const Settings& settings, const std::string& root, bool update = false);

}  // namespace bunraku
