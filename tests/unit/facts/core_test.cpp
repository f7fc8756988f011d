#include "environment/settings.h"
#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "facts/query.h"
#include "scratch_directory.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::facts {
namespace {

/// A machine made of a directory of files, with programs that print what they are told to.
class PretendMachine final : public Machine {
 public:
  using Machine::Machine;

  bool has_program(const std::string& name) const override { return programs.contains(name); }
  std::string run(std::vector<std::string> arguments) const override {
    return has_program(arguments[0]) ? programs.at(arguments[0]) : "";
  }
  KernelIdentity kernel() const override { return {"Linux", "5.14.0-362.el9.x86_64", "x86_64"}; }
  HostName host() const override { return {"web", "example.com"}; }
  std::vector<NetworkInterface> interfaces() const override { return links; }
  VolumeUsage usage(const std::string& /*mount_point*/) const override { return {4096, 3072, 1024}; }

  /// The facts at these dotted paths, between bars. It also checks that the resolver's table lists all that it gives.
  std::string facts(Resolve* resolve, std::string_view paths) const {
    Hash out;
    resolve(*this, out);
    for (const CoreResolver& resolver : core_resolvers()) {
      for (const auto& entry : resolver.resolve == resolve ? out : Hash()) {
        const std::string_view name = entry.key.as_string();
        CHECK((lists_fact(resolver.structured, name) || lists_fact(resolver.legacy, name)));
      }
    }
    std::vector<std::string> values;
    for (const std::string_view path : words(paths)) values.push_back(display(dig_fact(Value::hash(out), path)));
    return join(values, "|");
  }

  StringMap<std::string> programs;
  std::vector<NetworkInterface> links;
};

struct Furnished : ScratchDirectory {
  PretendMachine machine{path()};
};

}  // namespace

TEST_CASE("the lsb facts need lsb_release") {
  PretendMachine ubuntu(data_path("tests/data/distributions/ubuntu"));
  CHECK(ubuntu.facts(resolve_lsb, "lsbdistid lsbmajdistrelease") == "|");
  ubuntu.programs["lsb_release"] = "";
  CHECK(ubuntu.facts(resolve_lsb, "lsbdistid lsbmajdistrelease lsbminordistrelease") == "Ubuntu|22.04|");
  PretendMachine arch(data_path("tests/data/distributions/arch"));
  arch.programs["lsb_release"] = "LSB Version:\t1.4\nDistributor ID:\tArch\nRelease:\trolling\n";
  CHECK(arch.facts(resolve_os, "os.distro.id os.distro.release.full os.distro.specification") == "Arch|rolling|1.4");
}

TEST_CASE_FIXTURE(Furnished, "SELinux and the kernel") {
  put("etc/selinux/config", "# SELINUX=disabled\nSELINUXTYPE=targeted\nSELINUX=enforcing\n");
  CHECK(machine.facts(resolve_os, "selinux selinux_config_mode") == "false|");
  put("proc/self/mounts", "selinuxfs /sys/fs/selinux selinuxfs rw 0 0\n");
  put("sys/fs/selinux/enforce", "0");
  CHECK(machine.facts(resolve_os, "selinux selinux_config_mode os.selinux.current_mode") ==
        "true|enforcing|permissive");
  CHECK(machine.facts(resolve_kernel, "kernelmajversion kernelversion") == "5.14|5.14.0");
}

TEST_CASE_FIXTURE(Furnished, "the primary interface and its first useful address") {
  machine.links = {
      {"lo", 1, 65536, "00:00:00:00:00:00", {{"127.0.0.1", "255.0.0.0"}}},
      {"eth0", 2, 1500, "02:00:00:00:00:01", {{"169.254.0.9", "255.255.0.0"}, {"192.0.2.77", "255.255.255.192"}}},
      {"eth1", 3, 9000, "02:00:00:00:00:02", {{"fe80::1", "ffff:ffff:ffff:ffff::"}}}};
  put("run/systemd/netif/leases/2", "SERVER_ADDRESS=192.0.2.65\n");
  put("sys/class/net/eth1/bonding_slave/perm_hwaddr", "02:00:00:00:00:09\n");
  CHECK(
      machine.facts(resolve_networking, "networking.primary ipaddress network dhcp_servers macaddress_lo interfaces") ==
      "eth0|192.0.2.77|192.0.2.64|{system => 192.0.2.65, eth0 => 192.0.2.65}||eth0,eth1,lo");
  put("proc/net/route", "Iface\tDestination\neth1\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\t0\t0\t0\n");
  CHECK(machine.facts(resolve_networking, "networking.mtu macaddress ipaddress network6 scope6") ==
        "9000|02:00:00:00:00:09||fe80::|link");
}

TEST_CASE_FIXTURE(Furnished, "memory, processors and uptime") {
  put("proc/meminfo", "MemTotal: 2097152 kB\nMemAvailable: 524288 kB\nSwapTotal: 1024 kB\nSwapFree: 1024 kB\n");
  CHECK(machine.facts(resolve_memory, "memorysize memoryfree_mb memory.system.capacity memory.swap.used") ==
        "2.00 GiB|512.0|75.00%|0 bytes");
  put("proc/cpuinfo", "processor\t: 0\nmodel name\t: Chip\ncpu MHz\t: 2445.4\n\nprocessor\t: 1\nmodel name\t: Chip\n");
  for (const std::string cpu : {"cpu0", "cpu1"}) {
    put("sys/devices/system/cpu/" + cpu + "/topology/physical_package_id", "0\n");
    put("sys/devices/system/cpu/" + cpu + "/topology/thread_siblings_list", "0-1\n");
  }
  CHECK(machine.facts(resolve_processors,
                      "processorcount physicalprocessorcount processors.cores processors.threads "
                      "processors.speed processor1") == "2|1|1|2|2.45 GHz|Chip");
  put("proc/uptime", "90061.5 1.0\n");
  CHECK(machine.facts(resolve_uptime, "uptime uptime_hours") == "1 day|25");
  CHECK(human_size(1'048'575) == "1.00 MiB");
}

TEST_CASE_FIXTURE(Furnished, "disks, partitions and mount points") {
  put("sys/block/sda/device/model", "Disk  \n");
  put("sys/block/sda/size", "4194304\n");
  put("sys/block/sda/sda1/size", "2048\n");
  put("sys/block/sda/sda1/dev", "8:1\n");
  put("sys/block/dm-0/dm/name", "vg-root\n");
  put("dev/mapper/vg-root");
  put("run/udev/data/b8:1", "E:ID_FS_TYPE=vfat\nE:ID_PART_ENTRY_NAME=EFI\\x20System\n");
  machine.programs["blkid"] = "/dev/mapper/vg-root: UUID=\"u\" SEC_TYPE=\"ext2\" TYPE=\"ext4\"\n";
  put("proc/self/mounts", "proc /proc proc rw 0 0\n/dev/sda1 /my\\040boot vfat rw,sync 0 0\n");
  CHECK(machine.facts(resolve_disks, "blockdevices blockdevice_sda_model disks.sda.size") == "sda|Disk|2.00 GiB");
  CHECK(machine.facts(resolve_partitions,
                      "partitions./dev/sda1.partlabel partitions./dev/sda1.mount "
                      "partitions./dev/mapper/vg-root.filesystem") == "EFI System|/my boot|ext4");
  CHECK(machine.facts(resolve_mountpoints, "mountpoints") ==
        "{/my boot => {available => 3.00 KiB, available_bytes => 3072, capacity => 25.00%, device => /dev/sda1, "
        "filesystem => vfat, options => [rw, sync], size => 4.00 KiB, size_bytes => 4096, used => 1.00 KiB, "
        "used_bytes => 1024}}");
}

TEST_CASE_FIXTURE(Furnished, "firmware and virtual machines") {
  CHECK(machine.facts(resolve_virtual, "virtual is_virtual") == "physical|false");
  put("sys/class/dmi/id/product_name", "VMware Virtual Platform\n");
  put("sys/class/dmi/id/sys_vendor", "VMware, Inc.\n");
  put("sys/class/dmi/id/chassis_type", "23\n");
  put("sys/class/dmi/id/board_name", "a\xFF\n");
  CHECK(machine.facts(resolve_dmi, "manufacturer chassistype dmi.board.product") ==
        "VMware, Inc.|Rack Mount Chassis|a\uFFFD");
  CHECK(machine.facts(resolve_virtual, "virtual is_virtual") == "vmware|true");
  machine.programs["virt-what"] = "redhat\nkvm\n";
  CHECK(machine.facts(resolve_virtual, "virtual") == "kvm");
  put("proc/1/environ");
  put("proc/1/cgroup", "1:cpu:/docker/abc\n");
  CHECK(machine.facts(resolve_hypervisors, "hypervisors") == "{docker => {id => abc}, kvm => {}, vmware => {}}");
}

TEST_CASE("a later profile has the facts that its Facter added") {
  const ScratchDirectory root;
  root.put("proc/cpuinfo", "processor: 0\nflags: cmov cx8 fpu fxsr lm mmx syscall sse2 cx16\n");
  root.put("proc/1/environ", std::string_view("HOME=/\0container=oci\0", 21));
  root.put("sys/class/dmi/id/product_version", "2.1\n");
  root.put("sys/class/net/eth0/device/vendor");
  root.put("sys/class/net/eth0/operstate", "up\n");
  root.put("sys/class/net/eth0/speed", "-1\n");
  constexpr std::pair<const char*, const char*> kExpected[] = {
      {"7", "unknown|;physical;;|||;||"},
      {"8", "unknown|[unknown];container_other;2.1;true|up|-1|;||"},
      {"9", "x86_64|[x86_64, x86_64-v1];oci;2.1;true|up|-1|;5000|async_destroy,lz4_compress|1,28"}};
  for (const auto& expected : kExpected) {
    Settings settings;
    settings.set("compat", expected.first);
    PretendMachine machine(root.path(), &settings);
    machine.programs = {{"uname", "unknown\n"},
                        {"zpool",
                         "FEAT DESCRIPTION\nasync_destroy    (read-only compatible)\n     Destroy.\nlz4_compress\n"
                         "VER  DESCRIPTION\n 1   Initial\n 28  Multiple\n"}};
    machine.links = {{.name = "eth0", .addresses = {{"192.0.2.7", "255.255.255.0"}}}};
    CHECK(join({machine.facts(resolve_processors, "processors.isa processors.extensions"),
                machine.facts(resolve_virtual, "virtual"), machine.facts(resolve_dmi, "dmi.product.version"),
                machine.facts(resolve_networking,
                              "networking.interfaces.eth0.physical networking.interfaces.eth0.operational_state "
                              "networking.interfaces.eth0.speed networking.speed"),
                machine.facts(resolve_zfs, "zpool_version zpool_featureflags zpool_featurenumbers")},
               ";") == expected.second);
  }
}

}  // namespace bunraku::facts
