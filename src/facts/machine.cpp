#include "facts/machine.h"

#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netpacket/packet.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>

#include <cstring>

#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/string_map.h"
#include "support/text.h"
#include "support/versions.h"

namespace bunraku::facts {
namespace {

constexpr double kProbeTimeLimit = 30;

/// Puppet's own packages bring virt-what and dmidecode, and keep them off the PATH.
std::optional<std::string> locate_probe(const std::string& name) {
  const std::string path = environment_variable("PATH").value_or("/usr/bin:/bin");
  return which(name, "/opt/puppetlabs/puppet/bin:" + path + ":/sbin:/usr/sbin");
}

std::string numeric_address(const sockaddr* address, int family) {
  char text[NI_MAXHOST] = "";
  getnameinfo(address, family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6), text, sizeof text, nullptr, 0,
              NI_NUMERICHOST);
  return {text, strcspn(text, "%")};
}

void describe_link(NetworkInterface& interface, const sockaddr* address, int socket) {
  ifreq request{};
  interface.name.copy(request.ifr_name, IFNAMSIZ - 1);
  if (ioctl(socket, SIOCGIFMTU, &request) == 0) interface.mtu = request.ifr_mtu;
  if (address == nullptr) return;
  const auto* link = reinterpret_cast<const sockaddr_ll*>(address);
  interface.index = link->sll_ifindex;
  // An InfiniBand address is longer than the declared array, and the library makes room for it.
  const auto* bytes = reinterpret_cast<const unsigned char*>(link) + offsetof(sockaddr_ll, sll_addr);
  for (int i = 0; i < link->sll_halen; ++i) interface.mac += fmt::format("{}{:02x}", i == 0 ? "" : ":", bytes[i]);
}

}  // namespace

std::optional<std::string> Machine::read(std::string_view path) const {
  const Descriptor file(open(join_path(root_, path).c_str(), O_RDONLY | O_CLOEXEC));
  return empty_on_error<std::optional<std::string>>(
      [&] { return file ? std::optional(read_all(file.get(), path)) : std::nullopt; });
}

std::string Machine::text(std::string_view path) const { return std::string(trim(read(path).value_or(""))); }

std::string Machine::firmware(std::string_view name) const {
  // Firmware holds whatever bytes its maker left there, and a fact must be UTF-8.
  return utf8::scrub(text(join_path("/sys/class/dmi/id", name)));
}

std::vector<std::string> Machine::list(std::string_view path) const {
  return empty_on_error<std::vector<std::string>>([&] { return list_directory(join_path(root_, path)); });
}

bool Machine::exists(std::string_view path) const { return is_visible(join_path(root_, path)); }

PuppetRelease Machine::release() const { return settings_ != nullptr ? settings_->release() : model_release(7, false); }

bool Machine::has_facter(std::string_view version) const {
  return compare_versions(release().facter_version, version) >= 0;
}

bool Machine::has_program(const std::string& name) const { return locate_probe(name).has_value(); }

std::string Machine::run(std::vector<std::string> arguments) const {
  const std::optional<std::string> program = locate_probe(arguments[0]);
  if (!program) return "";
  arguments[0] = *program;
  try {
    ProcessResult result = run_process(
        arguments,
        {.environment = {{"LANG", "C"}, {"LC_ALL", "C"}}, .time_limit = kProbeTimeLimit, .errors = Stream::Discard});
    if (!result.timed_out) return std::move(result.output);
    log::warning(fmt::format("{} did not finish, so some facts may be missing", *program));
  } catch (const Error& error) {
    log::debug(error.message());
  }
  return "";
}

KernelIdentity Machine::kernel() const {
  utsname system{};
  uname(&system);
  return {system.sysname, system.release, system.machine};
}

HostName Machine::host() const { return host_name(); }

std::vector<NetworkInterface> Machine::interfaces() const {
  std::vector<NetworkInterface> interfaces;
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return interfaces;
  const Descriptor control(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  StringMap<size_t> positions;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const auto [position, added] = positions.try_emplace(entry->ifa_name, interfaces.size());
    if (added) interfaces.push_back({.name = entry->ifa_name});
    NetworkInterface& interface = interfaces[position->second];
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_PACKET;
    if (family == AF_PACKET) {
      describe_link(interface, entry->ifa_addr, control.get());
    } else if ((family == AF_INET || family == AF_INET6) && entry->ifa_netmask != nullptr) {
      interface.addresses.push_back(
          {numeric_address(entry->ifa_addr, family), numeric_address(entry->ifa_netmask, family)});
    }
  }
  freeifaddrs(first);
  return interfaces;
}

VolumeUsage Machine::usage(const std::string& mount_point) const {
  struct statvfs volume{};
  if (statvfs(mount_point.c_str(), &volume) != 0) return {};
  const auto bytes = [&](uint64_t blocks) { return static_cast<int64_t>((blocks * volume.f_frsize) & INT64_MAX); };
  return {bytes(volume.f_blocks), bytes(volume.f_bavail), bytes(volume.f_blocks - volume.f_bfree)};
}

}  // namespace bunraku::facts
