#pragma once

#include <string>
#include <vector>

// Where gems are installed. Each function gives only the directories that this process can list.
namespace bunraku {

/// Those of Puppet's all-in-one package.
std::vector<std::string> puppet_gem_homes();
/// Those that the system's own Ruby knows: Debian's, RHEL's and SUSE's, each for packages and for `gem install`.
std::vector<std::string> system_gem_homes();
/// Where `bundle install` is usually told to put the gems of the project in `directory`.
std::vector<std::string> project_gem_homes(const std::string& directory);
/// Those of `GEM_HOME` and `GEM_PATH`, the user's own, the system's and Puppet's. They may be of any Ruby, so they are
/// for a gem's data and not its code.
std::vector<std::string> all_gem_homes();

/// Adds an absolute `directory`, once. Another account's is none of this process's business.
void add_listable(std::vector<std::string>& directories, const std::string& directory);
/// The same for each directory below `parent` that is named for a version of Ruby.
void add_versioned(std::vector<std::string>& directories, const std::string& parent);
bool can_list(const std::string& directory);

constexpr const char* kPackagedRuby = "/opt/puppetlabs/puppet/lib/ruby";

}  // namespace bunraku
