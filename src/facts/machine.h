#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "support/host_name.h"

namespace bunraku::facts {

struct KernelIdentity {
  std::string name;
  std::string release;
  std::string machine;
};

struct NetworkInterface {
  struct Address {
    std::string address;
    std::string netmask;
  };

  std::string name;
  /// These three are empty for an alias such as eth0:1.
  unsigned index = 0;
  int mtu = 0;
  std::string mac;
  std::vector<Address> addresses;
};

struct VolumeUsage {
  int64_t size = 0;
  int64_t available = 0;
  int64_t used = 0;
};

/// Everything that the core resolvers ask about a machine, so that tests can answer for another one. Nothing here
/// throws: what cannot be read is absent.
class Machine {
 public:
  /// Reads files below `root`, and asks this machine the rest.
  explicit Machine(std::string root = "", const Settings* settings = nullptr)
      : root_(std::move(root)), settings_(settings) {}
  virtual ~Machine() = default;

  virtual std::optional<std::string> read(std::string_view path) const;
  /// A file without surrounding space; empty if it is absent.
  std::string text(std::string_view path) const;
  /// A file of /sys/class/dmi/id.
  std::string firmware(std::string_view name) const;
  virtual std::vector<std::string> list(std::string_view path) const;
  virtual bool exists(std::string_view path) const;

  /// The Puppet whose Facter we stand in for.
  PuppetRelease release() const;
  /// Whether that Facter, or OpenFact from 5 on, has what this version brought.
  bool has_facter(std::string_view version) const;

  virtual bool has_program(const std::string& name) const;
  /// A program's output; empty if it is not installed or takes too long.
  virtual std::string run(std::vector<std::string> arguments) const;
  virtual KernelIdentity kernel() const;
  virtual HostName host() const;
  /// In the kernel's order.
  virtual std::vector<NetworkInterface> interfaces() const;
  virtual VolumeUsage usage(const std::string& mount_point) const;

 private:
  std::string root_;
  const Settings* settings_;
};

}  // namespace bunraku::facts
