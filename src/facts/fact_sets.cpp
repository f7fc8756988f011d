#include "facts/fact_sets.h"

#include <algorithm>
#include <map>

#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "facts/machine.h"
#include "facts/query.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku::facts {
namespace {

/// A machine that exists only as a description, in layers of which the last wins.
class ModelMachine final : public Machine {
 public:
  ModelMachine(const Array& layers, const Settings& settings) : Machine("", &settings) {
    for (const Value& layer : layers) {
      const Hash& parts = layer.hash_or_empty();
      add_strings(files_, parts.get("files"));
      add_strings(programs_, parts.get("programs"));
      add_interfaces(parts.get("interfaces"));
      if (parts.contains("kernel")) kernel_release_ = ruby_to_s(parts.get("kernel"));
    }
  }

  std::optional<std::string> read(std::string_view path) const override {
    const auto file = files_.find(path);
    return file != files_.end() ? std::optional(file->second) : std::nullopt;
  }

  std::vector<std::string> list(std::string_view path) const override {
    const std::string prefix = std::string(path) + "/";
    std::vector<std::string> names;
    for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix); ++file)
      names.push_back(field(without_prefix(file->first, prefix), "/", 0));
    sort_unique(names);
    return names;
  }

  bool exists(std::string_view path) const override { return files_.contains(path) || !list(path).empty(); }
  bool has_program(const std::string& name) const override { return programs_.contains(name); }
  std::string run(std::vector<std::string> arguments) const override {
    return has_program(arguments[0]) ? programs_.at(arguments[0]) : "";
  }
  KernelIdentity kernel() const override { return {"Linux", kernel_release_, "x86_64"}; }
  HostName host() const override { return {"foo", "example.com"}; }
  std::vector<NetworkInterface> interfaces() const override { return interfaces_; }

  VolumeUsage usage(const std::string& mount_point) const override {
    constexpr int64_t kGibibyte = int64_t{1} << 30;
    if (mount_point == "/") return {.size = 39 * kGibibyte, .available = 36 * kGibibyte, .used = 3 * kGibibyte};
    return {.size = kGibibyte / 2, .available = kGibibyte / 2};
  }

 private:
  using Strings = std::map<std::string, std::string, std::less<>>;

  static void add_strings(Strings& strings, const Value& given) {
    for (const auto& [name, text] : given.hash_or_empty()) strings[ruby_to_s(name)] = ruby_to_s(text);
  }

  void add_interfaces(const Value& given) {
    for (const auto& [name, details] : given.hash_or_empty()) {
      NetworkInterface interface{.name = ruby_to_s(name),
                                 .index = static_cast<unsigned>(interfaces_.size() + 1),
                                 .mtu = static_cast<int>(number_in(ruby_to_s(dig_fact(details, "mtu")))),
                                 .mac = ruby_to_s(dig_fact(details, "mac"))};
      const Value addresses = dig_fact(details, "addresses");
      for (const auto& [address, netmask] : addresses.hash_or_empty())
        interface.addresses.push_back({ruby_to_s(address), ruby_to_s(netmask)});
      interfaces_.push_back(std::move(interface));
    }
  }

  Strings files_;
  Strings programs_;
  std::vector<NetworkInterface> interfaces_;
  std::string kernel_release_;
};

Value read_description(std::string_view name) {
  const std::string path = data_path(join_path("fact_sets", name));
  return parse_yaml(read_text_file(path), path);
}

/// `given` replaces the resolvers that ask this process and not the machine.
Value model_facts(const ModelMachine& machine, const Hash& given) {
  Hash facts;
  for (const CoreResolver& resolver : core_resolvers()) {
    const auto is_given = [&](std::string_view name) { return given.contains(name); };
    if (std::ranges::none_of(words(resolver.structured), is_given)) resolver.resolve(machine, facts);
  }
  for (const auto& [name, value] : given) {
    if (value.is_hash()) {
      put_with_aliases(facts, name.as_string(), value.as_hash());
    } else {
      facts.set(name, value);
    }
  }
  const PuppetRelease release = machine.release();
  put(facts, "facterversion", release.facter_version);
  // Neither Puppet nor OpenVox has an all-in-one package for Arch.
  if (!machine.exists("/etc/arch-release")) put(facts, "aio_agent_version", release.version);
  return sort_fact(Value::hash(std::move(facts)));
}

}  // namespace

std::vector<FactSet> fact_sets(const Settings& settings) {
  const Value shared = read_description("machine.yaml");
  const Value given = dig_fact(shared, "facts");
  const Value overlays = read_description("systems.yaml");
  const Value systems = dig_fact(overlays, "systems");
  std::vector<FactSet> sets;
  for (const auto& [name, system] : systems.hash_or_empty()) {
    const Value base = dig_fact(overlays, "bases." + ruby_to_s(dig_fact(system, "base")));
    sets.push_back(
        {ruby_to_s(name), model_facts(ModelMachine({shared, base, system}, settings), given.hash_or_empty())});
  }
  return sets;
}

bool describes_release(const Value& facts, std::string_view name, std::string_view release) {
  if (!equals_ignoring_case(dig_fact(facts, "os.name").string_or(), name)) return false;
  // It has no releases.
  if (equals_ignoring_case(name, "Archlinux")) return true;
  // "15 SP6" and "9.4" are of the sets 15 and 9, and "22" is of 22.04.
  const std::string major = dig_fact(facts, "os.release.major").string_or();
  return release == major || release.starts_with(major + ".") || release.starts_with(major + " ") ||
         major.starts_with(fmt::format("{}.", release));
}

}  // namespace bunraku::facts
