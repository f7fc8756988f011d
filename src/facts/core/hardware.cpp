#include <fmt/core.h>

#include <algorithm>

#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "support/string_map.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

/// Returns the pool's entry in `memory`, and adds its four legacy facts to `out`.
Hash memory_pool(Hash& out, std::string_view legacy_prefix, int64_t total, int64_t available) {
  Hash pool;
  if (total == 0) return pool;
  put_size(pool, "available", available);
  put(pool, "capacity", percentage(total - available, total));
  put_size(pool, "total", total);
  put_size(pool, "used", total - available);
  for (const auto& [suffix, bytes] : {std::pair("free", available), std::pair("size", total)}) {
    put(out, fmt::format("{}{}", legacy_prefix, suffix), human_size(bytes));
    put(out, fmt::format("{}{}_mb", legacy_prefix, suffix),
        Value::floating(static_cast<double>(bytes) / (1024 * 1024)));
  }
  return pool;
}

std::string human_speed(int64_t megahertz) {
  if (megahertz == 0) return "";
  // In whole hundredths, so that a half always rounds up.
  const int64_t hundredths = megahertz < 1000 ? megahertz * 100 : (megahertz + 5) / 10;
  return fmt::format("{}.{:02} {}Hz", hundredths / 100, hundredths % 100, megahertz < 1000 ? 'M' : 'G');
}

struct ProcessorTopology {
  int64_t sockets = 0;
  int64_t cores_per_socket = 0;
  int64_t threads_per_core = 0;
};

ProcessorTopology processor_topology(const Machine& machine) {
  StringMap<StringMap<int64_t>> threads_by_socket_and_core;
  for (const std::string& name : machine.list("/sys/devices/system/cpu")) {
    if (!name.starts_with("cpu") || !is_digit(name.back())) continue;
    const std::string directory = fmt::format("/sys/devices/system/cpu/{}/topology/", name);
    const std::string socket = machine.text(directory + "physical_package_id");
    if (!socket.empty()) ++threads_by_socket_and_core[socket][machine.text(directory + "thread_siblings_list")];
  }
  ProcessorTopology topology{.sockets = std::ssize(threads_by_socket_and_core)};
  for (const auto& [socket, cores] : threads_by_socket_and_core) {
    topology.cores_per_socket = std::max<int64_t>(topology.cores_per_socket, std::ssize(cores));
    for (const auto& [core, threads] : cores) topology.threads_per_core = std::max(topology.threads_per_core, threads);
  }
  return topology;
}

/// The instruction set, and the levels of x86-64 whose flags the processor has.
Value processor_extensions(const std::string& isa, std::string_view flags) {
  constexpr std::string_view kLevels[] = {
      "cmov cx8 fpu fxsr lm mmx syscall sse2", "cx16 lahf_lm popcnt sse4_1 sse4_2 ssse3",
      "abm avx avx2 bmi1 bmi2 f16c fma movbe xsave", "avx512f avx512bw avx512cd avx512dq avx512vl"};
  const std::vector<std::string_view> present = words(flags);
  std::vector<std::string> extensions{isa};
  for (size_t level = 0; isa == "x86_64" && level < std::size(kLevels); ++level) {
    if (std::ranges::all_of(words(kLevels[level]), [&](std::string_view flag) { return contains(present, flag); }))
      extensions.push_back(fmt::format("x86_64-v{}", level + 1));
  }
  return Value::strings(extensions);
}

/// The names that SMBIOS gives the chassis types from 1 on. The second, "Unknown", gives no fact.
constexpr std::string_view kChassisTypes =
    "Other,,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held,Docking Station,"
    "All in One,Sub Notebook,Space-Saving,Lunch Box,Main System Chassis,Expansion Chassis,SubChassis,"
    "Bus Expansion Chassis,Peripheral Chassis,Storage Chassis,Rack Mount Chassis,Sealed-Case PC,Multi-system,"
    "CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable";

}  // namespace

void resolve_memory(const Machine& machine, Hash& out) {
  const std::string info = machine.text("/proc/meminfo");
  const auto bytes = [&](std::string_view key) { return number_in(keyed_value(info, key, ':')) * 1024; };
  const int64_t available =
      contains(info, "MemAvailable") ? bytes("MemAvailable") : bytes("MemFree") + bytes("Buffers") + bytes("Cached");
  Hash memory;
  put(memory, "swap", memory_pool(out, "swap", bytes("SwapTotal"), bytes("SwapFree")));
  put(memory, "system", memory_pool(out, "memory", bytes("MemTotal"), available));
  put(out, "memory", std::move(memory));
}

void resolve_processors(const Machine& machine, Hash& out) {
  const std::string info = machine.text("/proc/cpuinfo");
  int64_t count = 0;
  int64_t megahertz = 0;
  std::string_view flags;
  std::vector<std::string> models;
  StringSet sockets;
  for (const std::string_view line : split(info, "\n")) {
    const std::string_view key = trim(line.substr(0, line.find(':')));
    const std::string_view value = trim(line.substr(line.rfind(':') + 1));
    if (key == "processor") ++count;
    if (key == "model name" || key == "cpu") models.emplace_back(value);
    if (key == "flags") flags = value;
    if (key == "physical id") sockets.emplace(value);
    if (key == "cpu MHz" || key == "clock") megahertz = number_in(value);
  }
  for (size_t i = 0; i < models.size(); ++i) put(out, fmt::format("processor{}", i), models[i]);

  const ProcessorTopology topology = processor_topology(machine);
  Hash processors;
  if (topology.sockets != 0) processors.set("cores", Value::integer(topology.cores_per_socket));
  processors.set("count", Value::integer(count));
  // No system call gives this: some distributions' `uname` repeats the architecture, and others say "unknown".
  std::string isa(trim(machine.run({"uname", "-p"})));
  if (isa == "unknown" && machine.has_facter("5.6")) isa = machine.kernel().machine;
  if (!isa.empty() && machine.has_facter("4.8")) put(processors, "extensions", processor_extensions(isa, flags));
  put(processors, "isa", isa);
  processors.set("models", Value::strings(models));
  processors.set("physicalcount", Value::integer(sockets.empty() ? topology.sockets : std::ssize(sockets)));
  put(processors, "speed", human_speed(megahertz));
  if (topology.sockets != 0) processors.set("threads", Value::integer(topology.threads_per_core));
  put_with_aliases(out, "processors", std::move(processors));
}

void resolve_dmi(const Machine& machine, Hash& out) {
  const auto section = [&](std::initializer_list<FactAlias> files) {
    Hash entries;
    for (const FactAlias& file : files) put(entries, file.name, machine.firmware(file.path));
    return entries;
  };
  Hash chassis = section({{"asset_tag", "chassis_asset_tag"}});
  put(chassis, "type", field(kChassisTypes, ",", number_in(machine.firmware("chassis_type")) - 1));
  Hash dmi;
  put(dmi, "bios", section({{"release_date", "bios_date"}, {"vendor", "bios_vendor"}, {"version", "bios_version"}}));
  put(dmi, "board",
      section({{"asset_tag", "board_asset_tag"},
               {"manufacturer", "board_vendor"},
               {"product", "board_name"},
               {"serial_number", "board_serial"}}));
  put(dmi, "chassis", std::move(chassis));
  put(dmi, "manufacturer", machine.firmware("sys_vendor"));
  Hash product = section({{"name", "product_name"}, {"serial_number", "product_serial"}, {"uuid", "product_uuid"}});
  if (machine.has_facter("4.6")) put(product, "version", machine.firmware("product_version"));
  put(dmi, "product", std::move(product));
  put_with_aliases(out, "dmi", std::move(dmi));
}

}  // namespace bunraku::facts
