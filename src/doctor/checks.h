#pragma once

#include <string>
#include <string_view>

#include "doctor/findings.h"
#include "environment/settings.h"

namespace bunraku {
class Environment;
class NodeContext;
}  // namespace bunraku
namespace bunraku::server {
struct Configuration;
}

// Each has a file of its own. Those that take a NodeContext load modules' Ruby, so they run in a child.
namespace bunraku::doctor {

/// puppet.conf and the files beside it.
void check_settings(const Settings& settings, Findings& findings);
/// Whether `settings` have the installed Puppet's major version. `origin` is where `compat` is set.
void check_profile(const Settings& settings, const preview::FileLine& origin, Findings& findings);
/// Where puppet.conf gives a setting for this run mode; the file alone if it does not.
preview::FileLine location_of_setting(const Settings& settings, std::string_view name);

/// puppetserver's own files.
void check_puppetserver(const Settings& settings, Findings& findings);
/// The routes that we lack, and that the access rules open or the access log shows in use.
void check_routes(const server::Configuration& configuration, Findings& findings);

/// The providers and facts that this machine needs, and its last catalog.
void check_agent(NodeContext& node, Findings& findings);

/// Each layer's hiera.yaml, with the backends and keys that it names.
void check_hiera(NodeContext& node, Findings& findings);
/// The site's own manifests, for providers, types, queries and facts that we lack.
void check_manifests(const Environment& environment, Findings& findings);
/// Those that the setting `reports` names.
void check_report_processors(const Environment& environment, Findings& findings);
/// Every function, type, provider, fact and library of the modules.
void check_plugins(NodeContext& node, Findings& findings);
/// Whether Puppet has this provider of a core type, and neither we nor a module do.
bool lacks_provider(const Environment& environment, std::string_view type, std::string_view provider);
/// Adds a failure if this process, which runs as the server's workers do, cannot read a path that `user` names,
/// and then returns false.
bool check_access(const std::string& path, const preview::FileLine& user, Findings& findings);
/// The same for modules' functions that name one of the server's private keys.
void check_key_readers(const Environment& environment, Findings& findings);
/// The same for the classifier, and for the files that Foreman's programs read.
void check_server_programs(const Settings& settings, Findings& findings);

}  // namespace bunraku::doctor
