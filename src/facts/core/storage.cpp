#include <fmt/core.h>

#include <algorithm>

#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "support/regex.h"
#include "support/text.h"
#include "support/unescaping.h"

namespace bunraku::facts {
namespace {

constexpr int64_t kSectorSize = 512;

/// What udev recorded about the block device whose directory in /sys is given. It is where `lsblk` looks too.
class UdevRecord {
 public:
  UdevRecord(const Machine& machine, const std::string& directory)
      : text_(machine.text("/run/udev/data/b" + machine.text(directory + "/dev"))) {}

  bool empty() const { return text_.empty(); }

  /// The first of these properties that has a value.
  std::string first(std::string_view names) const {
    for (const std::string_view name : words(names)) {
      const std::string value = keyed_value(text_, fmt::format("E:{}", name), '=');
      if (!value.empty()) return unescape_kernel_field(value);
    }
    return "";
  }

 private:
  std::string text_;
};

struct MountEntry {
  std::string device;
  std::string path;
  std::string filesystem;
  std::string options;
};

/// The kernel calls the device that it booted from /dev/root.
std::string boot_device(const Machine& machine) {
  std::string root = captured(machine.text("/proc/cmdline"), R"((?:^|\s)root=(\S+))");
  if (!contains(root, "=")) return root;
  const std::string device(trim(machine.run({"blkid", "-l", "-o", "device", "-t", root})));
  return device.empty() ? root : device;
}

std::vector<MountEntry> mount_table(const Machine& machine) {
  std::vector<MountEntry> mounts;
  const std::string table = machine.text("/proc/self/mounts");
  for (const std::string_view line : split(table, "\n")) {
    const std::vector<std::string_view> columns = split(line, " ");
    if (columns.size() < 4) continue;
    MountEntry mount{unescape_kernel_field(columns[0]), unescape_kernel_field(columns[1]), std::string(columns[2]),
                     unescape_kernel_field(columns[3])};
    const bool kernel_own = mount.path.starts_with("/proc") || mount.path.starts_with("/sys");
    // Looking at an automount point would mount it.
    if ((kernel_own && mount.filesystem != "tmpfs") || mount.filesystem == "autofs") continue;
    if (mount.device == "/dev/root") mount.device = boot_device(machine);
    mounts.push_back(std::move(mount));
  }
  return mounts;
}

struct PartitionLabel {
  std::string_view key;
  std::string_view udev;
  std::string_view blkid;
};

constexpr PartitionLabel kPartitionLabels[] = {{"filesystem", "ID_FS_TYPE", "TYPE"},
                                               {"uuid", "ID_FS_UUID_ENC ID_FS_UUID", "UUID"},
                                               {"label", "ID_FS_LABEL_ENC ID_FS_LABEL", "LABEL"},
                                               {"partuuid", "ID_PART_ENTRY_UUID", "PARTUUID"},
                                               {"partlabel", "ID_PART_ENTRY_NAME", "PARTLABEL"}};

Hash describe_partition(const Machine& machine, const std::string& device, const std::string& directory) {
  Hash partition;
  put_size(partition, "size", number_in(machine.text(directory + "/size")) * kSectorSize);
  put(partition, "backing_file", machine.text(directory + "/loop/backing_file"));
  const UdevRecord record(machine, directory);
  const std::string probed = record.empty() && machine.exists(device) ? machine.run({"blkid", device}) : "";
  for (const PartitionLabel& label : kPartitionLabels) {
    put(partition, label.key,
        record.empty() ? captured(probed, fmt::format(" {}=\"([^\"]*)\"", label.blkid)) : record.first(label.udev));
  }
  if (machine.has_facter("4.9")) put(partition, "parttype", record.first("ID_PART_ENTRY_TYPE"));
  return partition;
}

/// Each partition's device and its directory in /sys. Mapped and loop devices count as partitions.
std::vector<std::pair<std::string, std::string>> list_partitions(const Machine& machine) {
  std::vector<std::pair<std::string, std::string>> partitions;
  for (const std::string& disk : machine.list("/sys/block")) {
    const std::string directory = "/sys/block/" + disk;
    if (machine.exists(directory + "/device")) {
      for (const std::string& name : machine.list(directory)) {
        if (name.starts_with(disk)) partitions.emplace_back("/dev/" + name, fmt::format("{}/{}", directory, name));
      }
    } else if (machine.exists(directory + "/dm") || machine.exists(directory + "/loop")) {
      const std::string mapped = machine.text(directory + "/dm/name");
      partitions.emplace_back(mapped.empty() ? "/dev/" + disk : "/dev/mapper/" + mapped, directory);
    }
  }
  return partitions;
}

}  // namespace

void resolve_disks(const Machine& machine, Hash& out) {
  Hash disks;
  std::vector<std::string> names;
  for (const std::string& name : machine.list("/sys/block")) {
    const std::string directory = "/sys/block/" + name;
    if (!machine.exists(directory + "/device")) continue;
    const UdevRecord record(machine, directory);
    const std::string serial = record.first("SCSI_IDENT_SERIAL ID_SCSI_SERIAL ID_SERIAL_SHORT ID_SERIAL");
    Hash disk;
    put(disk, "model", machine.text(directory + "/device/model"));
    put(disk, "serial", serial.empty() ? machine.text(directory + "/device/serial") : serial);
    put_size(disk, "size", number_in(machine.text(directory + "/size")) * kSectorSize);
    put(disk, "type", machine.text(directory + "/queue/rotational") == "0" ? "ssd" : "hdd");
    put(disk, "vendor", machine.text(directory + "/device/vendor"));
    put(disk, "wwn", record.first("ID_WWN_WITH_EXTENSION ID_WWN"));
    for (const FactAlias alias : {FactAlias{"model", "model"}, {"size", "size_bytes"}, {"vendor", "vendor"}}) {
      put(out, fmt::format("blockdevice_{}_{}", name, alias.name), disk.get(alias.path));
    }
    put(disks, name, std::move(disk));
    names.push_back(name);
  }
  put(out, "blockdevices", join(names, ","));
  put(out, "disks", std::move(disks));
}

void resolve_partitions(const Machine& machine, Hash& out) {
  const std::vector<MountEntry> mounts = mount_table(machine);
  Hash partitions;
  for (const auto& [device, directory] : list_partitions(machine)) {
    Hash partition = describe_partition(machine, device, directory);
    for (const MountEntry& mount : mounts) {
      if (mount.device == device && !partition.contains("mount")) put(partition, "mount", mount.path);
    }
    put(partitions, device, std::move(partition));
  }
  if (partitions.empty() && machine.has_facter("4.4.1")) return;
  if (machine.exists("/sys/block")) out.set("partitions", Value::hash(std::move(partitions)));
}

void resolve_mountpoints(const Machine& machine, Hash& out) {
  Hash mountpoints;
  for (const MountEntry& mount : mount_table(machine)) {
    const VolumeUsage usage = machine.usage(mount.path);
    const std::vector<std::string_view> options = split(mount.options, ",");
    std::string capacity = usage.available == 0 ? "100%" : "0%";
    if (usage.available != 0 && usage.used != 0) capacity = percentage(usage.used, usage.used + usage.available);
    Hash details;
    put_size(details, "available", usage.available);
    put(details, "capacity", capacity);
    put(details, "device", mount.device);
    put(details, "filesystem", mount.filesystem);
    put(details, "options", Value::strings({options.begin(), options.end()}));
    put_size(details, "size", usage.size);
    put_size(details, "used", usage.used);
    put(mountpoints, mount.path, std::move(details));
  }
  put(out, "mountpoints", std::move(mountpoints));
}

void resolve_zfs(const Machine& machine, Hash& out) {
  if (!machine.has_facter("5")) return;
  for (const std::string program : {"zfs", "zpool"}) {
    const std::string table = machine.run({program, "upgrade", "-v"});
    const auto column = [&](std::string_view pattern) {
      std::vector<std::string> cells;
      Regex::get(pattern).each_match(table, [&](const Match& row) { cells.emplace_back(row.group(1).value_or("")); });
      return cells;
    };
    const std::vector<std::string> numbers = column(R"(^\s+(\d+))");
    if (numbers.empty()) continue;
    const std::vector<std::string> flags = program == "zpool"
                                               ? column(R"(^([a-z0-9_]+)[ \t]*(?:\(read-only compatible\))?$)")
                                               : std::vector<std::string>();
    put(out, program + "_featureflags", join(flags, ","));
    put(out, program + "_featurenumbers", join(numbers, ","));
    // A pool with feature flags has this number in place of a version.
    put(out, program + "_version", flags.empty() ? numbers.back() : "5000");
  }
}

void resolve_filesystems(const Machine& machine, Hash& out) {
  const std::string table = machine.text("/proc/filesystems");
  std::vector<std::string> names;
  for (const std::string_view line : split(table, "\n")) {
    if (words(line).size() == 1 && trim(line) != "fuseblk") names.emplace_back(trim(line));
  }
  std::sort(names.begin(), names.end());
  put(out, "filesystems", join(names, ","));
}

}  // namespace bunraku::facts
