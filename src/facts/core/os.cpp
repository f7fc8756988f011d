#include "facts/core/distribution.h"
#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

std::string selinux_mount_point(const Machine& machine) {
  const std::string mounts = machine.text("/proc/self/mounts");
  for (const std::string_view line : split(mounts, "\n")) {
    if (contains(line, "selinuxfs")) return field(line, " ", 1);
  }
  return "";
}

Hash selinux_state(const Machine& machine) {
  const std::string config = machine.text("/etc/selinux/config");
  const std::string mount_point = config.empty() ? "" : selinux_mount_point(machine);
  Hash state{{"enabled", Value::boolean(!mount_point.empty())}};
  if (mount_point.empty()) return state;
  const bool enforced = machine.text(mount_point + "/enforce") == "1";
  put(state, "config_mode", keyed_value(config, "SELINUX", '='));
  put(state, "config_policy", keyed_value(config, "SELINUXTYPE", '='));
  put(state, "current_mode", enforced ? "enforcing" : "permissive");
  put(state, "enforced", Value::boolean(enforced));
  put(state, "policy_version", machine.text(mount_point + "/policyvers"));
  return state;
}

}  // namespace

void resolve_os(const Machine& machine, Hash& out) {
  Distribution distribution = identify_distribution(machine);
  Hash distro;
  put(distro, "codename", distribution.labels.codename);
  put(distro, "description", distribution.labels.description);
  put(distro, "id", distribution.labels.id);
  put(distro, "release", std::move(distribution.labels.release));
  put(distro, "specification", distribution.labels.specification);

  Hash os;
  put(os, "architecture", distribution.architecture);
  put(os, "distro", std::move(distro));
  put(os, "family", distribution.family);
  put(os, "hardware", machine.kernel().machine);
  put(os, "name", distribution.name);
  put(os, "release", std::move(distribution.release));
  put(os, "selinux", selinux_state(machine));
  if (machine.has_facter("5.2")) {
    Hash support;
    put(support, "end", captured(machine.text("/etc/os-release"), R"(^SUPPORT_END=["']?([^"'\s]+))"));
    put(os, "support", std::move(support));
  }
  put_with_aliases(out, "os", std::move(os));
  if (distribution.rolling) {
    out.erase("operatingsystemmajrelease");
    out.erase("operatingsystemrelease");
  }
}

void resolve_lsb(const Machine& machine, Hash& out) {
  const DistributionLabels labels = lsb_labels(machine);
  put(out, "lsbdistcodename", labels.codename);
  put(out, "lsbdistdescription", labels.description);
  put(out, "lsbdistid", labels.id);
  put(out, "lsbdistrelease", labels.release.get("full"));
  put(out, "lsbmajdistrelease", labels.release.get("major"));
  put(out, "lsbminordistrelease", labels.release.get("minor"));
  put(out, "lsbrelease", labels.specification);
}

}  // namespace bunraku::facts
