#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "environment/installed_puppet.h"
#include "support/log.h"

// Which Puppet we stand in for where no setting says: see docs/profiles.md.

namespace bunraku {

class Settings;

/// What `server` and `agent` keep in `$confdir`, so that removing Puppet changes nothing.
struct KeptProfile {
  static constexpr std::string_view kFileName = "bunraku-profile.json";

  int compat = 7;
  /// The last one seen of each major version, the latest last.
  std::vector<PuppetRelease> releases;

  /// Nothing if the file is absent. Throws Error if it is damaged, or of a later format.
  static std::optional<KeptProfile> read(const std::string& path);
  std::string to_json() const;
};

/// The profile nearest to the installed Puppet's version, and 7 if there is none.
int installed_compat();
/// The installed Puppet's, or else that of the latest kept one; empty if there has been none.
std::string machine_implementation(const std::optional<KeptProfile>& kept);
/// The release that a profile was made from.
PuppetRelease model_release(int compat, bool openvox);
/// What we report under a profile: the installed or kept release if it is of that version and implementation, and
/// otherwise the model.
PuppetRelease reported_release(int compat, std::string_view implementation, const std::optional<KeptProfile>& kept);

/// Such as "OpenVox 8.28.1".
std::string release_name(const std::string& implementation, const std::string& version);
/// Such as "Profile 8, as OpenVox 8.28.1: kept in /etc/puppetlabs/puppet/bunraku-profile.json".
std::string describe_profile(const Settings& settings);
/// Logs that at `level`, and brings the kept profile up to date. It warns if that fails, or if the installed Puppet has
/// moved to another profile.
void keep_profile(const Settings& settings, log::Level level);

}  // namespace bunraku
