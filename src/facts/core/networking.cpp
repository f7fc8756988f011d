#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

class IpAddress {
 public:
  explicit IpAddress(const std::string& text) : six_(contains(text, ":")) {
    inet_pton(family(), text.c_str(), bytes_.data());
  }

  bool six() const { return six_; }
  /// As /proc/net/if_inet6 writes it.
  std::string hex() const { return hex_encode({reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}); }

  std::string network(const IpAddress& mask) const {
    auto masked = bytes_;
    for (size_t i = 0; i < masked.size(); ++i) masked[i] &= mask.bytes_[i];
    char text[INET6_ADDRSTRLEN] = "";
    inet_ntop(family(), masked.data(), text, sizeof text);
    return text;
  }

  std::string scope() const {
    if (bytes_[0] == 0xfe && (bytes_[1] & 0xc0) == 0x80) return "link";
    if (bytes_[0] == 0xfe && (bytes_[1] & 0xc0) == 0xc0) return "site";
    if (bytes_ == decltype(bytes_){0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}) return "host";
    return hex().starts_with(std::string(24, '0')) ? "compat,global" : "global";
  }

  /// Loopback, link-local and unique local addresses stand for an interface only if it has no other.
  bool representative() const {
    if (!six_) return bytes_[0] != 127 && (bytes_[0] != 169 || bytes_[1] != 254);
    return scope() != "host" && scope() != "link" && (bytes_[0] & 0xfe) != 0xfc;
  }

 private:
  int family() const { return six_ ? AF_INET6 : AF_INET; }

  bool six_;
  std::array<unsigned char, 16> bytes_{};
};

/// Finds which DHCP server gave an interface its lease, in the records of each common client.
class DhcpLeases {
 public:
  explicit DhcpLeases(const Machine& machine) : machine_(machine), has_dhcpcd_(machine.has_program("dhcpcd")) {
    for (const std::string_view directory :
         words("/var/lib/dhclient /var/lib/dhcp /var/lib/dhcp3 /var/lib/NetworkManager /var/db")) {
      for (const std::string& name : machine.list(directory)) {
        if (!contains(name, ".lease")) continue;
        if (contains(name, "dhclient")) dhclient_.push_back(machine.text(join_path(directory, name)));
        if (contains(name, "internal")) network_manager_.push_back(join_path(directory, name));
      }
    }
  }

  std::string server(const NetworkInterface& interface) const {
    std::string address = server_in(fmt::format("/run/systemd/netif/leases/{}", interface.index));
    for (const std::string& leases : dhclient_) {
      if (address.empty() && contains(leases, fmt::format("interface \"{}\"", interface.name))) {
        address = captured(leases, R"(dhcp-server-identifier ([\d.]+))");
      }
    }
    for (const std::string& path : network_manager_) {
      if (address.empty() && path.ends_with(fmt::format("-{}.lease", interface.name))) address = server_in(path);
    }
    if (address.empty() && has_dhcpcd_ && interface.name != "lo" && !interface.addresses.empty()) {
      address = captured(machine_.run({"dhcpcd", "-U", interface.name}), "dhcp_server_identifier='(.*)'");
    }
    return address;
  }

 private:
  std::string server_in(const std::string& path) const {
    return keyed_value(machine_.text(path), "SERVER_ADDRESS", '=');
  }

  const Machine& machine_;
  bool has_dhcpcd_;
  std::vector<std::string> dhclient_;
  std::vector<std::string> network_manager_;
};

/// The flags of each IPv6 address, by its digits and interface.
Hash ipv6_address_flags(const Machine& machine) {
  const std::vector<std::string_view> names =
      words("temporary noad optimistic dadfailed homeaddress deprecated tentative permanent");
  const std::string table = machine.text("/proc/net/if_inet6");
  Hash all;
  for (const std::string_view line : split(table, "\n")) {
    const std::vector<std::string_view> columns = words(line);
    if (columns.size() != 6) continue;
    const int64_t bits = ruby_integer(columns[4], 16).value_or(0);
    Array flags;
    for (size_t bit = 0; bit < names.size(); ++bit) {
      if ((bits >> bit & 1) != 0) flags.push_back(Value::string(names[bit]));
    }
    all.set(std::string(columns[0]).append(columns[5]), Value::array(std::move(flags)));
  }
  return all;
}

/// Adds the interface's addresses of one family, and the details of the one that stands for it.
void put_bindings(Hash& out, const NetworkInterface& interface, bool six, const Hash& flags) {
  Array bindings;
  std::optional<size_t> chosen;
  for (const NetworkInterface::Address& entry : interface.addresses) {
    const IpAddress address(entry.address);
    if (address.six() != six) continue;
    Hash binding;
    put(binding, "address", entry.address);
    put(binding, "netmask", entry.netmask);
    put(binding, "network", address.network(IpAddress(entry.netmask)));
    if (six) {
      put(binding, "scope6", address.scope());
      put(binding, "flags", flags.get(address.hex() + interface.name));
    }
    if (!chosen && address.representative()) chosen = bindings.size();
    bindings.push_back(Value::hash(std::move(binding)));
  }
  if (bindings.empty()) return;
  const std::string suffix = six ? "6" : "";
  const Value main = bindings[chosen.value_or(0)];
  put(out, "bindings" + suffix, Value::array(std::move(bindings)));
  put(out, "ip" + suffix, main.as_hash().get("address"));
  put(out, "netmask" + suffix, main.as_hash().get("netmask"));
  put(out, "network" + suffix, main.as_hash().get("network"));
  put(out, "scope6", main.as_hash().get("scope6"));
}

std::string hardware_address(const Machine& machine, const NetworkInterface& interface) {
  // The members of a bond all answer to one address, and Facter reports each one's own.
  std::string mac = machine.text(fmt::format("/sys/class/net/{}/bonding_slave/perm_hwaddr", interface.name));
  if (mac.empty()) mac = interface.mac;
  constexpr std::string_view kNoAddress = "00:00:00:00:00:00";
  return mac.size() < kNoAddress.size() || mac == kNoAddress ? "" : mac;
}

/// These stay with the interface: they are not repeated for the primary one.
constexpr std::string_view kLinkDetails[] = {"duplex", "operational_state", "physical", "speed"};

void put_link_details(Hash& out, const Machine& machine, const NetworkInterface& interface) {
  const std::string directory = fmt::format("/sys/class/net/{}/", interface.name);
  const bool physical = machine.exists(directory + "device");
  put(out, "operational_state", machine.text(directory + "operstate"));
  put(out, "physical", Value::boolean(physical));
  if (!physical) return;
  put(out, "duplex", machine.text(directory + "duplex"));
  // A virtual machine's card says -1.
  if (const auto speed = ruby_integer(machine.text(directory + "speed"), 10)) put(out, "speed", Value::integer(*speed));
}

std::string primary_interface(const Machine& machine, const std::vector<NetworkInterface>& interfaces) {
  const std::string routes = machine.text("/proc/net/route");
  for (const std::string_view line : split(routes, "\n")) {
    const std::vector<std::string_view> route = words(line);
    if (route.size() > 7 && route[1] == "00000000" && route[7] == "00000000" && route[0] != "*") {
      return std::string(route[0]);
    }
  }
  for (const NetworkInterface& interface : interfaces) {
    for (const NetworkInterface::Address& entry : interface.addresses) {
      if (IpAddress(entry.address).representative()) return interface.name;
    }
  }
  return "";
}

constexpr FactAlias kAddressAliases[] = {{"ipaddress", "ip"},      {"ipaddress6", "ip6"},    {"macaddress", "mac"},
                                         {"netmask", "netmask"},   {"netmask6", "netmask6"}, {"network", "network"},
                                         {"network6", "network6"}, {"scope6", "scope6"}};

void put_legacy_networking(Hash& out, const Hash& networking, const Hash& interfaces) {
  for (const FactAlias& alias : kAddressAliases) put(out, alias.name, networking.get(alias.path));
  Hash servers{{"system", networking.get("dhcp")}};
  std::vector<std::string> names;
  for (const auto& [key, interface] : interfaces) {
    const std::string& name = names.emplace_back(key.as_string());
    const Hash& details = interface.as_hash();
    for (const FactAlias& alias : kAddressAliases)
      put(out, fmt::format("{}_{}", alias.name, name), details.get(alias.path));
    put(out, "mtu_" + name, details.get("mtu"));
    put(servers, name, details.get("dhcp"));
  }
  std::sort(names.begin(), names.end());
  put(out, "interfaces", join(names, ","));
  put(out, "dhcp_servers", std::move(servers));
}

}  // namespace

void resolve_host_name(const Machine& machine, Hash& out) {
  const HostName name = machine.host();
  put(out, "domain", name.domain);
  put(out, "fqdn", name.fqdn());
  put(out, "hostname", name.host);
}

void resolve_networking(const Machine& machine, Hash& out) {
  const std::vector<NetworkInterface> found = machine.interfaces();
  const DhcpLeases leases(machine);
  const Hash flags = ipv6_address_flags(machine);
  Hash interfaces;
  for (const NetworkInterface& interface : found) {
    Hash details;
    put_bindings(details, interface, false, flags);
    put_bindings(details, interface, true, flags);
    put(details, "dhcp", leases.server(interface));
    put(details, "mac", hardware_address(machine, interface));
    if (interface.mtu != 0) details.set("mtu", Value::integer(interface.mtu));
    if (machine.has_facter("4.5")) put_link_details(details, machine, interface);
    interfaces.set(interface.name, Value::hash(std::move(details)));
  }

  Hash networking;
  resolve_host_name(machine, networking);
  put(networking, "interfaces", interfaces);
  const std::string primary = primary_interface(machine, found);
  put(networking, "primary", primary);
  if (const Value* details = interfaces.find(primary)) {
    for (const auto& [key, value] : details->as_hash()) {
      if (!key.as_string().starts_with("bindings") && !contains(kLinkDetails, key.as_string()))
        networking.set(key, value);
    }
  }
  put_legacy_networking(out, networking, interfaces);
  put(out, "networking", std::move(networking));
}

}  // namespace bunraku::facts
