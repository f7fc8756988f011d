#include <unistd.h>

#include "environment/installed_puppet.h"
#include "environment/setting_values.h"
#include "environment/settings.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/host_name.h"
#include "support/process.h"
#include "support/text.h"

namespace bunraku {
namespace {

struct LayoutDefault {
  std::string_view name;
  const char* upstream;
  const char* debian;
  const char* upstream_user;
  const char* debian_user;
};

// clang-format off
constexpr LayoutDefault kLayoutDefaults[] = {
    {"confdir", "/etc/puppetlabs/puppet", "/etc/puppet", "~/.puppetlabs/etc/puppet", "~/.puppet/etc"},
    {"codedir", "/etc/puppetlabs/code", "/etc/puppet/code", "~/.puppetlabs/etc/code", "~/.puppet/code"},
    {"vardir", "/opt/puppetlabs/puppet/cache", "/var/cache/puppet",
     "~/.puppetlabs/opt/puppet/cache", "~/.puppet/cache"},
    {"publicdir", "/opt/puppetlabs/puppet/public", "/var/cache/puppet/public",
     "~/.puppetlabs/opt/puppet/public", "~/.puppet/cache/public"},
    {"rundir", "/var/run/puppetlabs", "/run/puppet", "~/.puppetlabs/var/run", "~/.puppet/var/run"},
    {"logdir", "/var/log/puppetlabs/puppet", "/var/log/puppet", "~/.puppetlabs/var/log", "~/.puppet/var/log"},
    {"ssldir", "$confdir/ssl", "/var/lib/puppet/ssl", "$confdir/ssl", "$confdir/ssl"},
};

/// Where a later profile differs from the table of settings, which has the defaults of 7. Null means that it does not.
struct ProfileDefault {
  std::string_view name;
  const char* in_8;
  const char* in_9;
};

constexpr ProfileDefault kProfileDefaults[] = {
    {"ca_refresh_interval",         "1d",    "1d"},
    {"crl_refresh_interval",        "1d",    "1d"},
    {"exclude_unchanged_resources", "true",  "true"},
    {"include_legacy_facts",        "false", "false"},
    {"number_of_facts_soft_limit",  "10240", "10240"},
    {"preprocess_deferred",         "false", nullptr},
    {"reports",                     nullptr, "none"},
    {"strict",                      "error", "error"},
    {"strict_variables",            "true",  "true"},
};
// clang-format on

constexpr std::string_view kSettingsSince8[] = {"allow_pson_serialization", "report_configured_environmentpath",
                                                "skip_logging_catalog_request_destination"};
constexpr std::string_view kSettingsUntil8[] = {"configprint", "data_binding_terminus", "environment_data_provider",
                                                "pluginsync"};

// Both are settled once, so that a run which creates one of these directories does not move halfway.
bool machine_has_debian_layout() {
  static const bool debian = is_visible("/etc/puppet/") && !is_visible("/etc/puppetlabs/puppet/");
  return debian;
}

bool user_has_debian_layout() {
  static const bool debian = [] {
    const std::string home = environment_variable("HOME").value_or("");
    return machine_has_debian_layout() && is_visible(home + "/.puppet/") && !is_visible(home + "/.puppetlabs/");
  }();
  return debian;
}

/// A server that root started keeps root's directories after it has become another user, and after it restarts as that.
bool uses_machine_directories() {
  static const bool machine =
      geteuid() == 0 || environment_variable("BUNRAKU_SERVER_OF_ROOT") == std::to_string(getpid());
  return machine;
}

const char* machine_default_of(const LayoutDefault& entry) {
  return machine_has_debian_layout() ? entry.debian : entry.upstream;
}

const char* layout_default(const LayoutDefault& entry) {
  if (uses_machine_directories()) return machine_default_of(entry);
  return user_has_debian_layout() ? entry.debian_user : entry.upstream_user;
}

/// A node that switches to us keeps the versions of the core types' modules that it has been running.
std::string default_vendor_path() {
  const std::optional<InstalledPuppet>& installed = installed_puppet();
  const bool bundles = installed && is_directory(installed->vendor_modules);
  return (bundles ? installed->vendor_modules + ":" : "") + library_path("vendor_modules");
}

std::optional<std::string> machine_default(const Settings& settings, std::string_view name) {
  if (name == "certname") return ascii_lower(without_suffix(host_name().fqdn(), "."));
  if (name == "compat") {
    const std::optional<KeptProfile>& kept = settings.kept_profile();
    return std::to_string(kept ? kept->compat : installed_compat());
  }
  if (name == "compat_implementation") {
    const std::string known = machine_implementation(settings.kept_profile());
    return !known.empty() ? known : settings.compat() >= 9 ? "openvox" : "puppet";
  }
  if (name == "preview_cache") {
    // Not under vardir: a preview writes nothing where a running Puppet keeps its state.
    if (const auto home = environment_variable("XDG_CACHE_HOME"); home && home->starts_with('/'))
      return join_path(*home, "bunraku/previews");
    return environment_variable("HOME").value_or("").starts_with('/') ? "~/.cache/bunraku/previews" : "";
  }
  if (name == "srv_domain") return host_name().domain;
  if (name == "vendormoduledir") return default_vendor_path();
  if (name == "http_user_agent")
    return fmt::format("Puppet/{} bunraku/{}", settings.puppet_version(), program_version());
  if (name == "basemodulepath") {
    return fmt::format("$codedir/modules:{}/modules:$vendormoduledir",
                       machine_has_debian_layout() ? "/usr/share/puppet" : "/opt/puppetlabs/puppet");
  }
  if (name == "hiera_config") {
    return path_exists(settings.string("codedir") + "/hiera.yaml") ? "$codedir/hiera.yaml" : "$confdir/hiera.yaml";
  }
  if (name == "cadir") {
    if (is_visible(settings.string("ssldir") + "/ca")) return "$ssldir/ca";
    const char* shared =
        machine_has_debian_layout() ? "/etc/puppet/puppetserver/ca" : "/etc/puppetlabs/puppetserver/ca";
    // Another user could not make a CA there.
    return uses_machine_directories() || access(shared, W_OK) == 0 ? shared : "$ssldir/ca";
  }
  return std::nullopt;
}

}  // namespace

bool setting_is_in_profile(std::string_view name, const Settings& settings) {
  if (contains(kSettingsSince8, name)) return settings.compat() >= 8;
  return !contains(kSettingsUntil8, name) || settings.compat() <= 8;
}

std::optional<std::string> Settings::default_text(const SettingDefinition& definition) const {
  for (const auto& [name, in_8, in_9] : kProfileDefaults) {
    if (name != definition.name || compat() == 7) continue;
    if (const char* text = compat() == 8 ? in_8 : in_9) return text;
  }
  // Debian's Puppet 8 was ahead of OpenVox 9 in this.
  if (definition.name == "reports" && machine_has_debian_layout() && compat() == 8) return "none";
  // Whoever answers to the name `puppet` on a strange network would get to run code as this user.
  if (definition.name == "server" && !uses_machine_directories() && compat() >= 9) return "";
  if (definition.name == "rundir") {
    std::optional<std::string> of_systemd = environment_variable("RUNTIME_DIRECTORY");
    if (of_systemd && release().is_openvox()) return of_systemd;
  }
  if (definition.default_text != nullptr) return definition.default_text;
  for (const LayoutDefault& entry : kLayoutDefaults) {
    if (entry.name == definition.name) return layout_default(entry);
  }
  if (definition.name == "name") return application_;
  return machine_default(*this, definition.name);
}

int Settings::compat() const { return value("compat").as_string().front() - '0'; }

const PuppetRelease& Settings::release() const {
  if (!release_) release_ = reported_release(compat(), string("compat_implementation"), kept_profile());
  return *release_;
}

const std::optional<KeptProfile>& Settings::kept_profile() const {
  if (!kept_profile_) kept_profile_ = KeptProfile::read(kept_profile_path());
  return *kept_profile_;
}

std::string Settings::kept_profile_path() const {
  std::string own = join_path(string("confdir"), KeptProfile::kFileName);
  if (uses_machine_directories() || given("confdir") || is_visible(own)) return own;
  std::string shared = join_path(machine_default_of(kLayoutDefaults[0]), KeptProfile::kFileName);
  return is_visible(shared) ? shared : own;
}

}  // namespace bunraku
