#pragma once

#include <optional>
#include <string>

namespace bunraku {

/// What a release of Puppet or OpenVox says of itself in facts.
struct PuppetRelease {
  /// "puppet" or "openvox". OpenVox before 8.19 does not name itself, and so counts as Puppet.
  std::string implementation;
  std::string version;
  std::string facter_version;  ///< Empty if it is not known.
  std::string aio_version;     ///< Of the all-in-one package; empty for any other.

  int major() const;
  bool is_openvox() const { return implementation == "openvox"; }
  bool operator==(const PuppetRelease&) const = default;
};

/// The Puppet or OpenVox on this machine, as its files describe it. None of them is ever run.
struct InstalledPuppet {
  std::string implementation;
  std::string version;
  /// The Ruby library directory that holds `puppet.rb`.
  std::string library;
  /// Where such an installation bundles its modules. It may be absent, and is empty for a gem.
  std::string vendor_modules;

  /// This reads Facter's and the package's versions too.
  PuppetRelease release() const;
};

/// The first of: the all-in-one package in /opt/puppetlabs, a distribution's package, the newest gem. It is sought at
/// the first call. The variable BUNRAKU_INSTALLED_PUPPET names the library directory instead, or if empty, none.
const std::optional<InstalledPuppet>& installed_puppet();
/// The same search below another root directory, for tests.
std::optional<InstalledPuppet> find_installed_puppet(const std::string& root);

}  // namespace bunraku
