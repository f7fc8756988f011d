#pragma once

#include <string>

namespace bunraku::server {

/// Lets the programs that this process starts use git in the repository that holds an environment's `directory`, if
/// root owns that, in place of the one from an earlier call. git refuses another user's repository, and root's deploys
/// are what `config_version` and the commands for static catalogs ask about.
void trust_repository_of(const std::string& directory);

}  // namespace bunraku::server
