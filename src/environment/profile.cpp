#include "environment/profile.h"

#include <algorithm>
#include <cstdint>

#include "environment/settings.h"
#include "support/error.h"
#include "support/file_trace.h"
#include "support/files.h"
#include "value/config_value.h"
#include "value/json.h"

namespace bunraku {
namespace {

constexpr int64_t kKeptProfileFormat = 1;
constexpr int kOldestProfile = 7;
constexpr int kNewestProfile = 9;

KeptProfile parse_kept_profile(const ConfigValue& record) {
  if (record["format"].integer(1, INT64_MAX) > kKeptProfileFormat) throw record.error("a later bunraku wrote this");
  KeptProfile kept{.compat = static_cast<int>(record["compat"].integer(kOldestProfile, kNewestProfile))};
  for (const ConfigValue& release : record["releases"].list("a release")) {
    kept.releases.push_back({release["implementation"].nonempty_string(), release["version"].nonempty_string(),
                             release["facter_version"].string_or(), release["aio_version"].string_or()});
  }
  return kept;
}

/// Read once, like `installed_puppet`: the files may be removed while a daemon runs.
const std::optional<PuppetRelease>& installed_release() {
  static const auto release = installed_puppet() ? std::optional(installed_puppet()->release()) : std::nullopt;
  return release;
}

/// An upgrade within a major version shows in the facts, as a module that manages the package expects. Another major
/// version changes what code means, so the site chooses when to follow.
KeptProfile with_installed_release(const std::optional<KeptProfile>& before) {
  KeptProfile kept = before.value_or(KeptProfile{.compat = installed_compat()});
  if (const std::optional<PuppetRelease>& release = installed_release()) {
    std::erase_if(kept.releases, [&](const PuppetRelease& other) { return other.major() == release->major(); });
    kept.releases.push_back(*release);
  }
  return kept;
}

void write_kept_profile(const std::string& path, const KeptProfile& kept) {
  try {
    make_parent_directories(path);
    write_file_atomically(path, kept.to_json(), 0644, {.keep_owner = true, .sync_directory = true});
  } catch (const Error& error) {
    if (kept.releases.empty()) return log::debug("Could not keep the profile: " + error.message());
    log::warning("Could not keep the profile, so set compat before you remove Puppet: " + error.message());
  }
}

}  // namespace

std::string release_name(const std::string& implementation, const std::string& version) {
  return fmt::format("{} {}", implementation == "openvox" ? "OpenVox" : "Puppet", version);
}

std::optional<KeptProfile> KeptProfile::read(const std::string& path) {
  const FileTrace::Recording untraced(nullptr);
  const std::optional<std::string> json = read_file_if_present(path);
  if (!json) return std::nullopt;
  try {
    return parse_kept_profile(
        {parse_json(*json, path), "the kept profile", {"kept-profile"}, location_at_line(path, 1)});
  } catch (Error& error) {
    error.note("set compat in puppet.conf, and remove this file");
    throw;
  }
}

std::string KeptProfile::to_json() const {
  Array items;
  for (const PuppetRelease& release : releases) {
    items.push_back(Value::hash({{"implementation", Value::string(release.implementation)},
                                 {"version", Value::string(release.version)},
                                 {"facter_version", Value::string(release.facter_version)},
                                 {"aio_version", Value::string(release.aio_version)}}));
  }
  return to_pretty_json(Value::hash({{"format", Value::integer(kKeptProfileFormat)},
                                     {"compat", Value::integer(compat)},
                                     {"releases", Value::array(std::move(items))}})) +
         "\n";
}

int installed_compat() {
  const std::optional<InstalledPuppet>& installed = installed_puppet();
  return std::clamp(installed ? PuppetRelease{.version = installed->version}.major() : 0, kOldestProfile,
                    kNewestProfile);
}

std::string machine_implementation(const std::optional<KeptProfile>& kept) {
  if (const std::optional<InstalledPuppet>& installed = installed_puppet()) return installed->implementation;
  return kept && !kept->releases.empty() ? kept->releases.back().implementation : "";
}

PuppetRelease model_release(int compat, bool openvox) {
  if (compat == 9) return {openvox ? "openvox" : "puppet", "9.0.0", "6.0.0", ""};
  if (compat == 8 && openvox) return {"openvox", "8.28.1", "5.7.0", ""};
  if (compat == 8) return {"puppet", "8.10.0", "4.10.0", ""};
  return openvox ? PuppetRelease{"openvox", "7.37.2", "4.10.0", ""} : PuppetRelease{"puppet", "7.23.0", "4.3.0", ""};
}

PuppetRelease reported_release(int compat, std::string_view implementation, const std::optional<KeptProfile>& kept) {
  const std::vector<PuppetRelease> known = with_installed_release(kept).releases;
  const PuppetRelease model = model_release(compat, implementation == "openvox");
  const auto found = std::ranges::find_if(known, [&](const PuppetRelease& release) {
    return release.major() == compat && release.implementation == implementation;
  });
  PuppetRelease release = found != known.end() ? *found : model;
  if (release.facter_version.empty()) release.facter_version = model.facter_version;
  // This one describes the package, whatever the profile is. Modules upgrade the package until it is as they want.
  if (!known.empty()) release.aio_version = known.back().aio_version;
  return release;
}

std::string describe_profile(const Settings& settings) {
  const std::optional<InstalledPuppet>& installed = installed_puppet();
  const std::string reason = settings.given("compat")  ? "set by compat"
                             : settings.kept_profile() ? "kept in " + settings.kept_profile_path()
                             : installed               ? "taken from the installation in " + installed->library
                                                       : "no Puppet is installed";
  const PuppetRelease& release = settings.release();
  return fmt::format("Profile {}, as {}: {}", settings.compat(), release_name(release.implementation, release.version),
                     reason);
}

void keep_profile(const Settings& settings, log::Level level) {
  if (log::enabled(level)) log::write({.level = level, .message = describe_profile(settings)});
  const std::optional<KeptProfile>& before = settings.kept_profile();
  const KeptProfile kept = with_installed_release(before);
  if (!before || before->releases != kept.releases) {
    write_kept_profile(join_path(settings.string("confdir"), KeptProfile::kFileName), kept);
  }
  const std::optional<InstalledPuppet>& installed = installed_puppet();
  if (!installed || settings.given("compat") || installed_compat() == kept.compat) return;
  log::warning(fmt::format("{} is installed, but the profile stays {}; to follow it, set compat = {} in [main]",
                           release_name(installed->implementation, installed->version), kept.compat,
                           installed_compat()));
}

}  // namespace bunraku
