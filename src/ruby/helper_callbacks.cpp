// The program's own mechanisms, for the helpers that Puppet gives to modules.

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "client/filebucket.h"
#include "engine/files/selinux.h"
#include "engine/types/package/version.h"
#include "environment/environment.h"
#include "environment/gem_homes.h"
#include "environment/ini_file.h"
#include "environment/own_runtime.h"
#include "environment/settings.h"
#include "environment/site_ruby.h"
#include "facts/fact_sets.h"
#include "facts/facts.h"
#include "hiera/merge.h"
#include "ruby/callbacks.h"
#include "ruby/context.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::ruby {
namespace {

const Settings& settings_in_use() { return used_environment().settings(); }

/// Its type and its default as puppet.conf would have it.
Value describe_setting(CallbackArguments given) {
  constexpr std::array kTypeNames{"string", "boolean", "integer", "duration", "ttl",      "file",
                                  "path",   "array",   "array",   "enum",     "priority", "autosign"};
  static_assert(kTypeNames.size() == static_cast<size_t>(SettingType::Autosign) + 1);
  const SettingDefinition* definition = find_setting(given.string(0));
  if (definition == nullptr) return {};
  return Value::array({Value::string(kTypeNames.at(static_cast<size_t>(definition->type))),
                       definition->default_text != nullptr ? Value::string(definition->default_text) : Value()});
}

/// Takes a setting's name, a section of puppet.conf or undef, and the values that Ruby has assigned.
Value read_varied_setting(CallbackArguments given) {
  if (find_setting(given.string(0)) == nullptr) return {};
  Settings settings = settings_in_use();
  if (!given[1].is_undef()) settings.use_section(given.string(1));
  for (const auto& [name, text] : given.hash(2)) settings.set(ruby_to_s(name), ruby_to_s(text));
  return settings.value(given.string(0));
}

Value describe_site_ruby(CallbackArguments /*given*/) {
  const SiteRuby site = find_site_ruby(settings_in_use());
  Array gems;
  for (const SiteRuby::Gem& gem : site.gems) {
    gems.push_back(Value::array({Value::string(gem.name), Value::string(gem.directory),
                                 Value::string(gem.specification), Value::string_or_undef(gem.obstacle)}));
  }
  return Value::array(
      {Value::strings(site.directories), Value::strings(site.gem_homes), Value::array(std::move(gems))});
}

Value find_site_processor(CallbackArguments given) {
  return Value::string_or_undef(find_site_ruby(settings_in_use()).find_report_processor(given.string(0)).value_or(""));
}

Value order_package_versions(CallbackArguments given) {
  engine::VersionScheme scheme = engine::VersionScheme::Debian;
  if (given[0] == "rpm") scheme = engine::VersionScheme::Rpm;
  if (given[0] == "pip") scheme = engine::VersionScheme::Pip;
  const int order = engine::compare_package_versions(scheme, given.string(1), given.string(2));
  return Value::integer(order < 0 ? -1 : static_cast<int>(order > 0));
}

/// The first argument is the bucket's directory, or undef for the server's.
remote::Filebucket bucket_in(CallbackArguments given) {
  return {settings_in_use(), given[0].is_undef() ? std::nullopt : std::optional(std::string(given.string(0)))};
}

Value read_from_bucket(CallbackArguments given) {
  std::string bytes;
  bucket_in(given).read(given.string(1), [&](std::string_view piece) { bytes += piece; });
  return byte_string(bytes);
}

Value list_bucket(CallbackArguments given) {
  Array items;
  for (const engine::Bucket::Item& item : bucket_in(given).list()) {
    items.push_back(Value::array({Value::string(item.digest), Value::integer(item.time), Value::string(item.path)}));
  }
  return Value::array(std::move(items));
}

/// A fact of this machine, from the core resolvers and the external facts in the given directories.
Value read_plain_fact(CallbackArguments given) {
  return Facts::live({.external_directories = strings_of(given.array(1), ruby_to_s), .settings = &settings_in_use()})
      .query(given.string(0))
      .fresh_copy();
}

/// Takes a path, and whether that is a puppetdb.conf. Gives each section's values by name.
Value read_ini_entries(CallbackArguments given) {
  const IniFile file(std::string(given.string(0)),
                     given[1].truthy() ? IniFile::Dialect::PuppetDb : IniFile::Dialect::Puppet);
  std::map<std::string, Hash> sections;
  for (const IniFile::Entry& entry : file.entries())
    sections[entry.section].set(entry.name, Value::string(entry.value));
  Hash all;
  for (auto& [name, values] : sections) all.set(name, Value::hash(std::move(values)));
  return Value::hash(std::move(all));
}

Value context_of(const std::optional<engine::SecurityLabel>& label) {
  if (!label || label->front().empty()) return {};
  return Value::string(without_suffix(join({label->begin(), label->end()}, ":"), ":"));
}

Value read_security_label(CallbackArguments given) {
  const auto handle = engine::PathHandle::find(std::string(given.string(0)), {});
  return handle && handle->status() ? context_of(engine::label_of(*handle)) : Value();
}

/// Takes a path and the parts of a label.
void write_security_label(CallbackArguments given) {
  engine::SecurityLabel label;
  for (size_t i = 0; i < std::min(label.size(), given.array(1).size()); ++i) label.at(i) = ruby_to_s(given.array(1)[i]);
  engine::set_label(engine::PathHandle::require(std::string(given.string(0)), {}), label);
}

constexpr NamedCallback kHelperCallbacks[] = {
    {"describe_setting", describe_setting},
    {"release",
     [](CallbackArguments) {
       const PuppetRelease& release = settings_in_use().release();
       return Value::array({Value::string(release.implementation), Value::string_or_undef(release.facter_version)});
     }},
    {"varied_setting", read_varied_setting},
    {"site_ruby", describe_site_ruby},
    {"project_gem_homes", [](CallbackArguments) { return Value::strings(project_gem_homes(absolute_path("."))); }},
    {"all_gem_homes", [](CallbackArguments) { return Value::strings(all_gem_homes()); }},
    {"own_runtime_path",
     [](CallbackArguments given) { return Value::string_or_undef(own_runtime_path(given.string(0)).value_or("")); }},
    {"find_site_processor", find_site_processor},
    {"compare_package_versions", order_package_versions},
    {"without_rpm_architecture",
     [](CallbackArguments given) { return Value::string(engine::without_rpm_architecture(given.string(0))); }},
    {"ini_entries", read_ini_entries},
    {"merge_values",
     [](CallbackArguments given) { return hiera::Merge::parse(given[0]).combine(given[1], given[2]).fresh_copy(); }},
    {"set_log_level",
     [](CallbackArguments given) {
       log::options().threshold = log::parse_level(given.string(0)).value_or(log::options().threshold);
     }},
    {"selinux_label", read_security_label},
    {"selinux_default_label",
     [](CallbackArguments given) {
       return context_of(
           engine::default_label(std::string(given.string(0)), static_cast<mode_t>(given.integer(1)) & S_IFMT));
     }},
    {"set_selinux_label", write_security_label},
    {"fact_sets",
     [](CallbackArguments) { return array_from(facts::fact_sets(settings_in_use()), &facts::FactSet::facts); }},
    {"describes_release?",
     [](CallbackArguments given) {
       return Value::boolean(facts::describes_release(given[0], given.string(1), given.string(2)));
     }},
    {"plain_fact", read_plain_fact},
    {"bucket_store",
     [](CallbackArguments given) { return Value::string(bucket_in(given).back_up(std::string(given.string(1)))); }},
    {"bucket_read", read_from_bucket},
    {"bucket_restore",
     [](CallbackArguments given) { bucket_in(given).restore(std::string(given.string(1)), given.string(2)); }},
    {"bucket_diff",
     [](CallbackArguments given) {
       return Value::string(bucket_in(given).diff(std::string(given.string(1)), std::string(given.string(2))));
     }},
    {"bucket_list", list_bucket},
};

}  // namespace

void define_helper_callbacks() { define_callbacks(kHelperCallbacks); }

}  // namespace bunraku::ruby
