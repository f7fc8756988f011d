#pragma once

#include <span>
#include <string_view>

#include "facts/machine.h"
#include "value/value.h"

namespace bunraku::facts {

/// Works out a few top-level facts that cost about the same, and adds those that have a value to `out`.
using Resolve = void(const Machine& machine, Hash& out);

/// A resolver and the names that it can give, between spaces. A name that ends in `*` stands for any ending.
struct CoreResolver {
  std::string_view structured;
  std::string_view legacy;
  /// What facter.conf's blocklist calls them all, if it has a name for them.
  std::string_view group;
  Resolve* resolve;
};

/// No name belongs to two of them.
std::span<const CoreResolver> core_resolvers();
/// Whether `name` is in such a list of names.
bool lists_fact(std::string_view names, std::string_view name);
/// Whether a saved fact is one of Facter's legacy ones. `interfaces` is the node's `networking.interfaces`.
bool is_legacy_fact(std::string_view name, const Hash& interfaces);

Resolve resolve_os, resolve_lsb;
Resolve resolve_networking, resolve_host_name;
Resolve resolve_memory, resolve_processors, resolve_dmi;
Resolve resolve_disks, resolve_partitions, resolve_mountpoints, resolve_filesystems, resolve_zfs;
Resolve resolve_virtual, resolve_hypervisors, resolve_xen;
Resolve resolve_kernel, resolve_identity, resolve_uptime, resolve_load, resolve_ssh, resolve_timezone, resolve_fips;
Resolve resolve_software, resolve_augeas;

/// Whether the first process belongs to a Docker container.
bool runs_in_docker(const Machine& machine);

}  // namespace bunraku::facts
