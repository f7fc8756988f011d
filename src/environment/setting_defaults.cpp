#include <unistd.h>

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
// clang-format on

constexpr std::pair<std::string_view, const char*> kPuppet8Defaults[] = {
    {"ca_refresh_interval", "1d"},     {"crl_refresh_interval", "1d"},   {"exclude_unchanged_resources", "true"},
    {"include_legacy_facts", "false"}, {"preprocess_deferred", "false"}, {"strict", "error"},
    {"strict_variables", "true"},
};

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

const char* layout_default(const LayoutDefault& entry) {
  if (uses_machine_directories()) return machine_has_debian_layout() ? entry.debian : entry.upstream;
  return user_has_debian_layout() ? entry.debian_user : entry.upstream_user;
}

std::optional<std::string> machine_default(const Settings& settings, std::string_view name) {
  if (name == "certname") return ascii_lower(without_suffix(host_name().fqdn(), "."));
  if (name == "srv_domain") return host_name().domain;
  if (name == "vendormoduledir") return library_path("vendor_modules");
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

std::optional<std::string> Settings::default_text(const SettingDefinition& definition) const {
  for (const auto& [name, text] : kPuppet8Defaults) {
    if (name == definition.name && compat() == 8) return text;
  }
  if (definition.default_text != nullptr) return definition.default_text;
  for (const LayoutDefault& entry : kLayoutDefaults) {
    if (entry.name == definition.name) return layout_default(entry);
  }
  if (definition.name == "name") return application_;
  return machine_default(*this, definition.name);
}

int Settings::compat() const { return value("compat") == "8" ? 8 : 7; }

std::string_view Settings::puppet_version() const { return compat() == 8 ? "8.10.0" : "7.23.0"; }

}  // namespace bunraku
