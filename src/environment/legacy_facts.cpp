#include "environment/legacy_facts.h"

#include <fmt/core.h>

#include "environment/settings.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr LegacyFact kLegacyFacts[] = {
    {"architecture", "os.architecture"},
    {"augeasversion", "augeas.version"},
    {"bios_release_date", "dmi.bios.release_date"},
    {"bios_vendor", "dmi.bios.vendor"},
    {"bios_version", "dmi.bios.version"},
    {"blockdevice_*_model", "disks.*.model"},
    {"blockdevice_*_size", "disks.*.size_bytes"},
    {"blockdevice_*_vendor", "disks.*.vendor"},
    {"blockdevices", "disks", false},
    {"boardassettag", "dmi.board.asset_tag"},
    {"boardmanufacturer", "dmi.board.manufacturer"},
    {"boardproductname", "dmi.board.product"},
    {"boardserialnumber", "dmi.board.serial_number"},
    {"chassisassettag", "dmi.chassis.asset_tag"},
    {"chassistype", "dmi.chassis.type"},
    {"dhcp_servers", "networking.dhcp", false},
    {"domain", "networking.domain"},
    {"fqdn", "networking.fqdn"},
    {"gid", "identity.group"},
    {"hardwareisa", "processors.isa"},
    {"hardwaremodel", "os.hardware"},
    {"hostname", "networking.hostname"},
    {"id", "identity.user"},
    {"interfaces", "networking.interfaces", false},
    {"ipaddress", "networking.ip"},
    {"ipaddress6", "networking.ip6"},
    {"ipaddress6_*", "networking.interfaces.*.ip6"},
    {"ipaddress_*", "networking.interfaces.*.ip"},
    {"lsbdistcodename", "os.distro.codename"},
    {"lsbdistdescription", "os.distro.description"},
    {"lsbdistid", "os.distro.id"},
    {"lsbdistrelease", "os.distro.release.full"},
    {"lsbmajdistrelease", "os.distro.release.major"},
    {"lsbminordistrelease", "os.distro.release.minor"},
    {"lsbrelease", "os.distro.specification"},
    {"macaddress", "networking.mac"},
    {"macaddress_*", "networking.interfaces.*.mac"},
    {"manufacturer", "dmi.manufacturer"},
    {"memoryfree", "memory.system.available"},
    {"memoryfree_mb", "memory.system.available_bytes", false},
    {"memorysize", "memory.system.total"},
    {"memorysize_mb", "memory.system.total_bytes", false},
    {"mtu_*", "networking.interfaces.*.mtu"},
    {"netmask", "networking.netmask"},
    {"netmask6", "networking.netmask6"},
    {"netmask6_*", "networking.interfaces.*.netmask6"},
    {"netmask_*", "networking.interfaces.*.netmask"},
    {"network", "networking.network"},
    {"network6", "networking.network6"},
    {"network6_*", "networking.interfaces.*.network6"},
    {"network_*", "networking.interfaces.*.network"},
    {"operatingsystem", "os.name"},
    {"operatingsystemmajrelease", "os.release.major"},
    {"operatingsystemrelease", "os.release.full"},
    {"osfamily", "os.family"},
    {"physicalprocessorcount", "processors.physicalcount"},
    {"processorcount", "processors.count"},
    {"processor*", "processors.models.*"},
    {"productname", "dmi.product.name"},
    {"productversion", "dmi.product.version"},
    {"rubyplatform", "ruby.platform"},
    {"rubysitedir", "ruby.sitedir"},
    {"rubyversion", "ruby.version"},
    {"scope6", "networking.scope6"},
    {"scope6_*", "networking.interfaces.*.scope6"},
    {"selinux", "os.selinux.enabled"},
    {"selinux_config_mode", "os.selinux.config_mode"},
    {"selinux_config_policy", "os.selinux.config_policy"},
    {"selinux_current_mode", "os.selinux.current_mode"},
    {"selinux_enforced", "os.selinux.enforced"},
    {"selinux_policyversion", "os.selinux.policy_version"},
    {"serialnumber", "dmi.product.serial_number"},
    {"sshdsakey", "ssh.dsa.key"},
    {"sshecdsakey", "ssh.ecdsa.key"},
    {"sshed25519key", "ssh.ed25519.key"},
    {"sshfp_*", "ssh.*.fingerprints", false},
    {"sshrsakey", "ssh.rsa.key"},
    {"swapfree", "memory.swap.available"},
    {"swapfree_mb", "memory.swap.available_bytes", false},
    {"swapsize", "memory.swap.total"},
    {"swapsize_mb", "memory.swap.total_bytes", false},
    {"uptime", "system_uptime.uptime"},
    {"uptime_days", "system_uptime.days"},
    {"uptime_hours", "system_uptime.hours"},
    {"uptime_seconds", "system_uptime.seconds"},
    {"uuid", "dmi.product.uuid"},
    {"xendomains", "xen.domains", false},
};

struct LegacyMatch {
  const LegacyFact* fact;
  std::string_view instance;  ///< What the `*` stands for.
};

/// The instance is an index into an array.
bool is_numbered(const LegacyFact& fact) { return fact.path.ends_with('*'); }

std::optional<LegacyMatch> match_legacy_fact(std::string_view name) {
  for (const LegacyFact& fact : kLegacyFacts) {
    if (fact.name == name) return LegacyMatch{&fact, ""};
    const size_t star = fact.name.find('*');
    if (star == std::string_view::npos || name.size() < fact.name.size()) continue;
    if (!name.starts_with(fact.name.substr(0, star)) || !name.ends_with(fact.name.substr(star + 1))) continue;
    const std::string_view instance = name.substr(star, name.size() - fact.name.size() + 1);
    if (!is_numbered(fact) || is_numeral(instance)) return LegacyMatch{&fact, instance};
  }
  return std::nullopt;
}

std::string spell_replacement(const LegacyMatch& match, FactSyntax syntax) {
  std::string text;
  for (const std::string_view step : split(match.fact->path, ".")) {
    const std::string_view key = step == "*" ? match.instance : step;
    if (syntax == FactSyntax::Hiera) {
      text += contains(key, ".") ? fmt::format(".'{}'", key) : fmt::format(".{}", key);
    } else {
      text += step == "*" && is_numbered(*match.fact) ? fmt::format("[{}]", key) : fmt::format("['{}']", key);
    }
  }
  if (syntax == FactSyntax::Hiera) return "%{facts" + text + "}";
  return (syntax == FactSyntax::Erb ? "@facts" : "$facts") + text;
}

}  // namespace

std::span<const LegacyFact> legacy_facts() { return kLegacyFacts; }

std::optional<std::string> legacy_fact_replacement(std::string_view name, FactSyntax syntax) {
  const std::optional<LegacyMatch> match = match_legacy_fact(without_prefix(name, "::"));
  return match ? std::optional(spell_replacement(*match, syntax)) : std::nullopt;
}

std::optional<std::string> legacy_fact_hint(std::string_view name, FactSyntax syntax, const Settings& settings,
                                            FunctionRef<bool(std::string_view)> has_fact) {
  name = without_prefix(name, "::");
  const std::optional<LegacyMatch> match = match_legacy_fact(name);
  if (!match || has_fact("osfamily")) return std::nullopt;
  // Under Puppet 7's settings, the facts may still have come from a later agent.
  const std::string_view path = match->fact->path;
  if (settings.boolean("include_legacy_facts") && !has_fact(path.substr(0, path.find('.')))) return std::nullopt;
  return fmt::format("'{}' is a legacy fact, which nodes do not send from Puppet 8 on: {} {}", name,
                     match->fact->same_value ? "write" : "work it out from", spell_replacement(*match, syntax));
}

}  // namespace bunraku
