#include "facts/core/resolvers.h"

#include <algorithm>

#include "support/regex.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

constexpr CoreResolver kCoreResolvers[] = {
    {"os",
     "architecture hardwaremodel operatingsystem operatingsystemmajrelease operatingsystemrelease osfamily selinux "
     "selinux_config_mode selinux_config_policy selinux_current_mode selinux_enforced selinux_policyversion",
     "operating system", resolve_os},
    {"", "lsbdistcodename lsbdistdescription lsbdistid lsbdistrelease lsbmajdistrelease lsbminordistrelease lsbrelease",
     "operating system", resolve_lsb},
    {"kernel kernelmajversion kernelrelease kernelversion", "", "kernel", resolve_kernel},
    {"", "domain fqdn hostname", "networking", resolve_host_name},
    {"networking",
     "dhcp_servers interfaces ipaddress ipaddress6 macaddress netmask netmask6 network network6 scope6 ipaddress_* "
     "ipaddress6_* macaddress_* mtu_* netmask_* netmask6_* network_* network6_* scope6_*",
     "networking", resolve_networking},
    {"identity", "gid id", "id", resolve_identity},
    {"memory", "memoryfree memoryfree_mb memorysize memorysize_mb swapfree swapfree_mb swapsize swapsize_mb", "memory",
     resolve_memory},
    {"processors", "hardwareisa physicalprocessorcount processor*", "processor", resolve_processors},
    {"dmi",
     "bios_release_date bios_vendor bios_version boardassettag boardmanufacturer boardproductname boardserialnumber "
     "chassisassettag chassistype manufacturer productname productversion serialnumber uuid",
     "desktop management interface", resolve_dmi},
    {"disks", "blockdevices blockdevice_*", "disks", resolve_disks},
    {"partitions", "", "file system", resolve_partitions},
    {"mountpoints", "", "file system", resolve_mountpoints},
    {"filesystems", "", "file system", resolve_filesystems},
    {"zfs_featurenumbers zfs_version zpool_featureflags zpool_featurenumbers zpool_version", "", "", resolve_zfs},
    {"is_virtual virtual", "", "virtualization", resolve_virtual},
    {"hypervisors", "", "hypervisors", resolve_hypervisors},
    {"xen", "xendomains", "Xen", resolve_xen},
    {"system_uptime", "uptime uptime_days uptime_hours uptime_seconds", "uptime", resolve_uptime},
    {"load_averages", "", "load_average", resolve_load},
    {"ssh", "sshdsakey sshecdsakey sshed25519key sshrsakey sshfp_*", "ssh", resolve_ssh},
    {"timezone", "", "timezone", resolve_timezone},
    {"fips_enabled", "", "fips", resolve_fips},
    {"aio_agent_version facterversion path ruby", "rubyplatform rubysitedir rubyversion", "", resolve_software},
    {"augeas", "augeasversion", "augeas", resolve_augeas},
};

}  // namespace

std::span<const CoreResolver> core_resolvers() { return kCoreResolvers; }

bool is_legacy_fact(std::string_view name, const Hash& interfaces) {
  // Custom facts have names such as `network_zone` too, so for saved facts a `*` is not enough.
  const size_t underscore = name.find('_');
  const bool numbered =
      (underscore != std::string_view::npos && interfaces.contains(name.substr(underscore + 1))) ||
      Regex::get(R"(\A(processor(count|\d+)|blockdevice_.+_(model|size|vendor)|sshfp_(dsa|ecdsa|ed25519|rsa))\z)")
          .matches(name);
  return std::ranges::any_of(kCoreResolvers, [&](const CoreResolver& resolver) {
    return numbered ? lists_fact(resolver.legacy, name) : contains(split(resolver.legacy, " "), name);
  });
}

bool lists_fact(std::string_view names, std::string_view name) {
  while (!names.empty()) {
    const std::string_view listed = names.substr(0, names.find(' '));
    if (listed.ends_with('*') ? name.starts_with(listed.substr(0, listed.size() - 1)) : listed == name) return true;
    names.remove_prefix(std::min(listed.size() + 1, names.size()));
  }
  return false;
}

}  // namespace bunraku::facts
