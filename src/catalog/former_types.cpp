#include "catalog/former_types.h"

#include "support/error.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::pair<std::string_view, std::string_view> kFormerCoreTypes[] = {
    {"augeas", "augeas_core"},
    {"cron", "cron_core"},
    {"host", "host_core"},
    {"k5login", "k5login_core"},
    {"mailalias", "mailalias_core"},
    {"maillist", "maillist_core"},
    {"mount", "mount_core"},
    {"scheduled_task", "scheduled_task"},
    {"selboolean", "selinux_core"},
    {"selmodule", "selinux_core"},
    {"ssh_authorized_key", "sshkeys_core"},
    {"sshkey", "sshkeys_core"},
    {"yumrepo", "yumrepo_core"},
    {"zfs", "zfs_core"},
    {"zone", "zone_core"},
    {"zpool", "zfs_core"},
};

std::string_view module_for_former_core_type(std::string_view name) {
  for (const auto& [type, module] : kFormerCoreTypes) {
    if (type == name) return module;
  }
  return name.starts_with("nagios_") ? "nagios_core" : "";
}

}  // namespace

void throw_if_former_core_type(Error& unknown, std::string_view type) {
  const std::string_view module = module_for_former_core_type(ascii_lower(type));
  if (module.empty()) return;
  throw unknown.note(fmt::format("it is no longer part of Puppet's core: install the module puppetlabs-{}", module));
}

}  // namespace bunraku
