#include "preview/check/os/systems.h"

#include "facts/fact_sets.h"
#include "facts/facts.h"
#include "facts/query.h"
#include "hiera/merge.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku::preview {
namespace {

/// Custom facts are not resolved, and nearly every module counts on these of stdlib and systemd.
Hash usual_module_facts(const Value& core) {
  const Value family = facts::dig_fact(core, "os.family");
  const std::string_view packages = family == "Debian"   ? "apt"
                                    : family == "Suse"   ? "zypper"
                                    : family == "RedHat" ? "dnf"
                                                         : "pacman";
  return {{"package_provider", Value::string(packages)},
          {"puppet_environmentpath", Value::string("/etc/puppetlabs/code/environments")},
          {"puppet_server", Value::string("puppet")},
          {"puppet_vardir", Value::string("/opt/puppetlabs/puppet/cache")},
          {"root_home", Value::string("/root")},
          {"service_provider", Value::string("systemd")},
          {"systemd", Value::boolean(true)}};
}

Value facts_in_spec(const std::string& root, std::string_view name) {
  const std::string path = join_path(join_path(root, "spec"), name);
  const Value given = is_file(path) ? parse_yaml(read_text_file(path), path) : Value();
  if (!given.is_undef() && !given.is_hash())
    throw Error("facts-not-a-hash", "facts must be a hash, not {}", a_type_label(given)).at(location_at_line(path, 1));
  return given.is_hash() ? given : Value::hash();
}

bool has_name(const System& system, std::string_view name) {
  return equals_ignoring_case(facts::dig_fact(system.facts, "os.name").string_or(), name);
}

}  // namespace

Value System::trusted() const {
  Hash data = local_trusted_data(certname).as_hash();
  data.set("authenticated", Value::string("remote"));
  if (extensions.is_hash()) data.set("extensions", extensions);
  if (external.is_hash()) data.set("external", external);
  return Value::hash(std::move(data));
}

std::vector<System> model_systems(const Settings& settings, const std::string& root) {
  // As in the helpers that read them: the first only fills gaps, and the second overrides.
  const Value defaults = facts_in_spec(root, "default_facts.yml");
  const Value overrides = facts_in_spec(root, "default_module_facts.yml");
  return vector_of<System>(facts::fact_sets(settings), [&](const facts::FactSet& set) {
    Facts core = Facts::from_value(set.facts);
    if (!settings.boolean("include_legacy_facts")) core.drop_legacy();
    Hash all = usual_module_facts(set.facts);
    for (const Value& layer : {defaults, core.all()}) {
      for (const auto& [name, value] : layer.as_hash()) all.set(name, value);
    }
    const Value merged = hiera::deep_merge(overrides.fresh_copy(), Value::hash(std::move(all)).fresh_copy(), {});
    return System{set.name, Facts::from_value(Value::hash({{"values", merged}})).all()};
  });
}

const System* find_release(const std::vector<System>& systems, std::string_view name, std::string_view release) {
  return find_where(systems,
                    [&](const System& system) { return facts::describes_release(system.facts, name, release); });
}

SupportedSystems supported_systems(const Value& metadata, const std::vector<System>& systems) {
  SupportedSystems supported;
  const auto add = [&](const System* system, std::string label) {
    if (system == nullptr) return supported.without_facts.push_back(std::move(label));
    if (find_where(supported.found, [&](const System& one) { return one.name == system->name; }) == nullptr)
      supported.found.push_back(*system);
  };
  for (const Value& entry : metadata.get("operatingsystem_support").array_or_empty()) {
    const std::string name = entry.get("operatingsystem").string_or();
    const Value listed = entry.get("operatingsystemrelease");
    const Array releases = listed.is_undef() ? Array() : flatten(listed);
    for (const Value& release : releases)
      add(find_release(systems, name, display(release)), fmt::format("{} {}", name, display(release)));
    if (!releases.empty()) continue;
    if (std::ranges::none_of(systems, [&](const System& system) { return has_name(system, name); })) add(nullptr, name);
    for (const System& system : systems) {
      if (has_name(system, name)) add(&system, name);
    }
  }
  return supported;
}

}  // namespace bunraku::preview
