
#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

using PlatformSign = std::pair<std::string_view, std::string_view>;

/// A part of the firmware's product name, and the platform that it gives away.
constexpr PlatformSign kProductSigns[] = {{"VMware", "vmware"},
                                          {"VirtualBox", "virtualbox"},
                                          {"Parallels", "parallels"},
                                          {"KVM", "kvm"},
                                          {"Virtual Machine", "hyperv"},
                                          {"RHEV Hypervisor", "rhev"},
                                          {"oVirt Node", "ovirt"},
                                          {"HVM domU", "xenhvm"},
                                          {"Bochs", "bochs"},
                                          {"OpenBSD", "vmm"},
                                          {"BHYVE", "bhyve"}};

/// The same for the vendor of a PCI device.
constexpr PlatformSign kPciSigns[] = {{"0x80ee", "virtualbox"}, {"0x5853", "xenhvm"},    {"0x1414", "hyperv"},
                                      {"0x15ad", "vmware"},     {"0x1ab8", "parallels"}, {"0x1af4", "kvm"}};

/// The address of a VMware guest's BIOS, and the version of its host.
constexpr PlatformSign kVmwareVersions[] = {{"E72C0", "ESXi 5.0"}, {"EA0C0", "ESXi 5.1"}, {"EA050", "ESXi 5.5"},
                                            {"E99E0", "ESXi 6.0"}, {"E9A40", "ESXi 6.0"}, {"EA580", "ESXi 6.5"},
                                            {"EA520", "ESXi 6.7"}, {"EA490", "ESXi 6.7"}, {"EA5E0", "Fusion 8.5"}};

std::string_view platform_in(std::string_view text, std::span<const PlatformSign> signs) {
  for (const auto& [sign, platform] : signs) {
    if (contains(text, sign)) return platform;
  }
  return "";
}

struct ContainerKind {
  std::string name;  ///< Empty outside a container.
  Hash details;
};

/// What the first process's variable `container` names. Before 4.8, Facter knew only two of these.
std::string container_runtime(const Machine& machine, std::string_view environment) {
  std::string_view name;
  for (const std::string_view variable : split(environment, std::string_view("\0", 1))) {
    if (variable.starts_with("container=")) name = without_prefix(variable, "container=");
  }
  if (name == "systemd-nspawn") return "systemd_nspawn";
  if (!machine.has_facter("4.8")) return name.starts_with("lxc") ? "lxc" : "";
  const bool known = lists_fact("lxc podman crio", name) || (name == "lxc-virtwhat" && machine.has_facter("5")) ||
                     (name == "oci" && machine.has_facter("5.6"));
  return std::string(known || name.empty() ? name : "container_other");
}

ContainerKind detect_container(const Machine& machine) {
  const std::optional<std::string> environment = machine.read("/proc/1/environ");
  if (!environment) return {};
  ContainerKind container{container_runtime(machine, *environment)};
  if (container.name == "systemd_nspawn") put(container.details, "id", machine.text("/etc/machine-id"));
  if (!container.name.empty()) return container;
  const std::string groups = machine.text("/proc/1/cgroup");
  if (contains(groups, "docker/")) return {"docker", Hash{{"id", Value::string(captured(groups, "docker/(.+)"))}}};
  return {};
}

std::string ask_virt_what(const Machine& machine) {
  const std::string output = machine.run({"virt-what"});
  constexpr PlatformSign kRenamed[] = {
      {"xen\nxen-domu", "xenu"}, {"xen\nxen-hvm", "xenhvm"}, {"xen\nxen-dom0", "xen0"}, {"ibm_systemz", "zlinux"}};
  if (const std::string_view renamed = platform_in(output, kRenamed); !renamed.empty()) return std::string(renamed);
  for (const std::string_view line : words(output)) {
    if (line != "redhat" && !line.starts_with("linux_vserver")) return std::string(line);
  }
  return "";
}

/// Facter asks `lspci`, and so calls some virtual machines physical where that is missing. A catalog must not change
/// with the program that compiles it, so we look only where Facter would have.
std::string_view pci_platform(const Machine& machine) {
  if (!machine.has_program("lspci")) return "";
  for (const std::string& device : machine.list("/sys/bus/pci/devices")) {
    const std::string_view platform =
        platform_in(machine.text("/sys/bus/pci/devices/" + device + "/vendor"), kPciSigns);
    if (!platform.empty()) return platform;
  }
  return "";
}

/// "0" on an OpenVZ host, the container's number inside one, and empty elsewhere.
std::string openvz_id(const Machine& machine) {
  if (machine.list("/proc/vz").empty() || machine.exists("/proc/lve/list")) return "";
  return keyed_value(machine.text("/proc/self/status"), "envID", ':');
}

std::string_view xen_role(const Machine& machine) {
  if (machine.exists("/dev/xen/evtchn")) return "xen0";
  return machine.exists("/proc/xen") || machine.exists("/dev/xvda1") ? "xenu" : "";
}

std::string detect_platform(const Machine& machine) {
  if (ContainerKind container = detect_container(machine); !container.name.empty()) return std::move(container.name);
  const std::string bios = machine.firmware("bios_vendor");
  if (contains(bios, "Google")) return "gce";
  if (std::string platform = ask_virt_what(machine); !platform.empty()) return platform;
  if (const std::string id = openvz_id(machine); !id.empty()) return id == "0" ? "openvzhn" : "openvzve";
  if (const std::string id = keyed_value(machine.text("/proc/self/status"), "VxID", ':'); !id.empty()) {
    return id == "0" ? "vserver_host" : "vserver";
  }
  std::string_view platform = xen_role(machine);
  if (platform.empty() && contains(bios, "Amazon EC2")) platform = "kvm";
  if (platform.empty()) platform = platform_in(machine.firmware("product_name"), kProductSigns);
  if (platform.empty()) platform = pci_platform(machine);
  return std::string(platform.empty() ? "physical" : platform);
}

Hash kvm_details(std::string_view vendor) {
  Hash details;
  if (vendor == "Google") details.set("google", Value::boolean(true));
  if (vendor.starts_with("OpenStack")) details.set("openstack", Value::boolean(true));
  if (vendor.starts_with("Amazon")) details.set("amazon", Value::boolean(true));
  return details;
}

Hash virtualbox_details(const Machine& machine) {
  const std::string tables = machine.run({"dmidecode"});
  Hash details;
  put(details, "version", captured(tables, R"(vboxVer_(\S+))"));
  put(details, "revision", captured(tables, R"(vboxRev_(\S+))"));
  return details;
}

Hash vmware_details(const Machine& machine) {
  Hash details;
  put(details, "version", platform_in(captured(machine.run({"dmidecode"}), R"(Address:\s0x(\h+))"), kVmwareVersions));
  return details;
}

}  // namespace

bool runs_in_docker(const Machine& machine) { return detect_container(machine).name == "docker"; }

void resolve_virtual(const Machine& machine, Hash& out) {
  const std::string platform = detect_platform(machine);
  put(out, "virtual", platform);
  put(out, "is_virtual", Value::boolean(!lists_fact("physical xen0 openvzhn vserver_host", platform)));
}

void resolve_hypervisors(const Machine& machine, Hash& out) {
  Hash found;
  const auto add = [&](std::string_view name, Hash details) { found.set(name, Value::hash(std::move(details))); };
  const std::string vendor = machine.firmware("sys_vendor");
  const std::string product = machine.firmware("product_name");
  const std::string bios = machine.firmware("bios_vendor");
  const std::string_view by_product = platform_in(product, kProductSigns);
  const std::string_view by_pci = pci_platform(machine);
  const std::string by_virt_what = ask_virt_what(machine);
  const auto probed = [&](std::string_view name) { return by_pci == name || by_virt_what == name; };

  if (ContainerKind container = detect_container(machine); !container.name.empty()) {
    add(container.name, std::move(container.details));
  }
  if (contains(vendor, "Microsoft") || product == "Virtual Machine") add("hyperv", {});
  const bool kvm_cloud = contains(bios, "Amazon EC2") || contains(bios, "Google") || contains(product, "OpenStack");
  if ((probed("kvm") || kvm_cloud) && by_product != "virtualbox" && by_product != "parallels")
    add("kvm", kvm_details(vendor));
  if (const std::string id = openvz_id(machine); !id.empty()) {
    add("openvz", Hash{{"id", Value::integer(number_in(id))}, {"host", Value::boolean(id == "0")}});
  }
  if (probed("virtualbox") || product == "VirtualBox") add("virtualbox", virtualbox_details(machine));
  if (probed("vmware") || product == "VMware" || vendor == "VMware, Inc.") add("vmware", vmware_details(machine));
  if (detect_platform(machine).starts_with("xen")) {
    const bool privileged = machine.text("/proc/xen/capabilities") == "control_d" || xen_role(machine) == "xen0";
    add("xen", Hash{{"context", Value::string(by_product == "xenhvm" || by_pci == "xenhvm" ? "hvm" : "pv")},
                    {"privileged", Value::boolean(privileged)}});
  }
  put(out, "hypervisors", std::move(found));
}

void resolve_xen(const Machine& machine, Hash& out) {
  if (xen_role(machine).empty() || detect_platform(machine) != "xen0") return;
  const std::string table = machine.run({"xl", "list"});
  std::vector<std::string> domains;
  for (const std::string_view line : split(table, "\n")) {
    const std::string name = field(line, " ", 0);
    if (!name.empty() && name != "Name" && name != "Domain-0") domains.push_back(name);
  }
  put(out, "xen", Hash{{"domains", Value::strings(domains)}});
  out.set("xendomains", Value::string(join(domains, ",")));
}

}  // namespace bunraku::facts
