#include "environment/installed_puppet.h"

#include <string_view>

#include "support/error.h"
#include "support/file_access.h"
#include "support/file_trace.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/number_text.h"
#include "support/process.h"
#include "support/text.h"
#include "support/versions.h"

namespace bunraku {
namespace {

constexpr std::string_view kAllInOneLibrary = "/lib/ruby/vendor_ruby";

struct PackageLayout {
  std::string_view library;
  std::string_view vendor_modules;
};

constexpr PackageLayout kPackageLayouts[] = {
    {"/opt/puppetlabs/puppet/lib/ruby/vendor_ruby", "/opt/puppetlabs/puppet/vendor_modules"},
    {"/usr/lib/ruby/vendor_ruby", "/usr/share/puppet/vendor_modules"},    // Debian and Ubuntu
    {"/usr/share/ruby/vendor_ruby", "/usr/share/puppet/vendor_modules"},  // Fedora and EPEL
};

constexpr std::string_view kGemDirectories =
    "/{var/lib/gems/*,usr/{lib,lib64,local/lib}/ruby/gems/*,usr/{,local/}share/gems,"
    "usr/share/rubygems-integration/all}/gems";

/// What this user may not read counts as absent: it could not run that Puppet either.
std::string readable_contents(const std::string& path) {
  try {
    return read_file_if_present(path).value_or("");
  } catch (const Error&) {
    return "";
  }
}

/// The string in a line `NAME = 'string'` of Ruby; empty if there is none.
std::string ruby_constant(std::string_view source, std::string_view name) {
  for (const std::string_view line : split(source, "\n")) {
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos || trim(line.substr(0, equals)) != name) continue;
    const std::string_view value = trim(line.substr(equals + 1));
    if (!value.starts_with('\'') && !value.starts_with('"')) continue;
    return std::string(value.substr(1, value.find(value[0], 1) - 1));
  }
  return "";
}

/// It goes into HTTP headers.
bool is_release_version(std::string_view version) {
  return consists_of(version, [](char c) { return is_word(c) || contains(".-+", c); }) && is_digit(version[0]);
}

std::optional<InstalledPuppet> puppet_in(const std::string& library, const std::string& vendor_modules) {
  const std::string source = readable_contents(library + "/puppet/version.rb");
  const std::string version = ruby_constant(source, "PUPPETVERSION");
  if (!is_release_version(version)) return std::nullopt;
  const bool openvox = ruby_constant(source, "IMPLEMENTATION") == "openvox";
  return InstalledPuppet{openvox ? "openvox" : "puppet", version, library, vendor_modules};
}

/// The `lib` of the gem with the highest version, which is the one that RubyGems would run. Empty if there is none.
std::string newest_gem_library(const std::string& directories, std::string_view names) {
  const auto version_of = [](std::string_view gem) { return split(base_name(gem), "-")[1]; };
  std::string newest;
  try {
    for (const std::string& gem : glob_paths(fmt::format("{}/{{{}}}-[0-9]*", directories, names))) {
      if (newest.empty() || compare_versions(version_of(gem), version_of(newest)) > 0) newest = gem;
    }
  } catch (const Error& error) {
    if (!is_system_failure(error)) throw;
  }
  return newest.empty() ? "" : newest + "/lib";
}

std::string facter_version_in(const std::string& library) {
  return library.empty() ? "" : ruby_constant(readable_contents(library + "/facter/version.rb"), "VERSION");
}

std::string_view all_in_one_prefix(std::string_view library) {
  const std::string_view prefix = without_suffix(library, kAllInOneLibrary);
  return prefix != library && base_name(prefix) == "puppet" ? prefix : "";
}

}  // namespace

int PuppetRelease::major() const { return static_cast<int>(leading_integer(version).value_or(0)); }

PuppetRelease InstalledPuppet::release() const {
  const FileTrace::Recording untraced(nullptr);
  PuppetRelease release{implementation, version, facter_version_in(library), ""};
  const std::string prefix(all_in_one_prefix(library));
  if (release.facter_version.empty()) {
    const std::string gems =
        prefix.empty() ? std::string(parent_path(parent_path(library))) : prefix + "/lib/ruby/gems/*/gems";
    release.facter_version = facter_version_in(newest_gem_library(gems, "facter,openfact"));
  }
  if (!prefix.empty()) release.aio_version = trim(readable_contents(prefix + "/VERSION"));
  return release;
}

std::optional<InstalledPuppet> find_installed_puppet(const std::string& root) {
  for (const auto& [library, vendor_modules] : kPackageLayouts) {
    if (auto found = puppet_in(root + std::string(library), root + std::string(vendor_modules))) return found;
  }
  // Listing the gems takes many system calls, and a gem comes with a command.
  if (!is_visible(root + "/usr/local/bin/puppet") && !is_visible(root + "/usr/bin/puppet")) return std::nullopt;
  const std::string library = newest_gem_library(root + std::string(kGemDirectories), "puppet,openvox");
  return library.empty() ? std::nullopt : puppet_in(library, "");
}

const std::optional<InstalledPuppet>& installed_puppet() {
  static const std::optional<InstalledPuppet> installed = []() -> std::optional<InstalledPuppet> {
    const FileTrace::Recording untraced(nullptr);
    const std::optional<std::string> library = environment_variable("BUNRAKU_INSTALLED_PUPPET");
    if (!library) return find_installed_puppet("");
    if (library->empty()) return std::nullopt;
    const std::string_view prefix = all_in_one_prefix(*library);
    if (auto found = puppet_in(*library, prefix.empty() ? "" : join_path(prefix, "vendor_modules"))) return found;
    throw Error("installed-puppet", "BUNRAKU_INSTALLED_PUPPET names {}, but no puppet/version.rb there gives a version",
                *library);
  }();
  return installed;
}

}  // namespace bunraku
