#include <optional>

#include "doctor/checks.h"
#include "environment/ini_file.h"
#include "environment/installed_puppet.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku::doctor {
namespace {

struct LimitedSetting {
  std::string_view name;
  std::string_view supported;  ///< Values besides the default, between commas.
  Effect effect;
  std::string_view consequence;
  std::string_view advice;
};

// Those that only tune Puppet's own process, or that it ignores too, are left out.
// clang-format off
constexpr LimitedSetting kLimitedSettings[] = {
    {"catalog_terminus", "compiler,rest", Effect::Changes, "is ignored, and catalogs come from the compiler",
     "to apply a saved catalog, use apply --catalog or use_cached_catalog"},
    {"facts_terminus", "facter,json,yaml,puppetdb", Effect::Changes, "is ignored, and facts come from the machine",
     "supply those facts as external facts"},
    {"default_file_terminus", "rest,file_server", Effect::Changes, "is ignored",
     "serve those files from a module or from a mount of fileserver.conf"},
    {"storeconfigs_backend", "puppetdb", Effect::Changes, "is ignored, and exports are kept in the store or in PuppetDB",
     "run every agent once, so that its exports are stored, before any node collects"},
    {"node_terminus", "exec,inventory", Effect::Fails, "is not supported",
     "wrap that classifier in a program, and set node_terminus = exec"},
    {"data_binding_terminus", "none", Effect::Fails, "is not supported", "make it a Hiera backend"},
    {"ignoremissingtypes", "", Effect::Fails, "is ignored, so a type that an agent lacks fails the run",
     "put that type's module in the environment"},
    {"tasks", "", Effect::Fails, "is ignored, so plans do not parse", "keep Bolt for plans"},
    {"freeze_main", "", Effect::Lacks, "is ignored", "bunraku check rejects code outside a module's classes"},
    {"node_cache_terminus", "", Effect::Lacks, "is ignored, so no file is written for each node",
     "have what reads those files use bunraku nodes --json"},
    {"ciphers", "", Effect::Lacks, "is ignored, and OpenSSL's defaults apply", "set CipherString in openssl.cnf"},
    {"mkusers", "", Effect::Lacks, "is ignored", "make the account with a user resource"},
    {"profile", "", Effect::Lacks, "is ignored", "use evaltrace, or the server's /metrics"},
};
// clang-format on

/// The termini of routes.yaml whose work is done without that file.
constexpr std::string_view kBuiltInTermini[] = {"compiler", "exec", "facter",         "json", "plain",
                                                "puppetdb", "rest", "puppetdb_apply", "yaml"};

bool is_in_force(const IniFile::Entry& entry, const Settings& settings) {
  if (entry.section == "main") return true;
  return settings.run_mode() == RunMode::Agent ? entry.section == "agent"
                                               : entry.section == "server" || entry.section == "master";
}

/// Puppet ignores an unknown setting too, so only one that its own table has is a difference.
bool is_known_to_puppet(std::string_view name) {
  const auto& puppet = installed_puppet();
  if (!puppet) return false;
  const auto table = read_file_if_present(join_path(puppet->library, "puppet/defaults.rb"));
  return table && Regex::get(fmt::format(R"(^\s*(?::{0}\s*=>|{0}:)\s*\{{)", Regex::escape(name))).matches(*table);
}

void check_limits(const IniFile::Entry& entry, const Settings& section, Findings& findings) {
  const auto* limited = find_where(kLimitedSettings, [&](const auto& one) { return one.name == entry.name; });
  if (limited == nullptr) return;
  const std::string value = section.string(entry.name);
  if (value == Settings().string(entry.name) || contains(comma_list(limited->supported), value)) return;
  findings.add({limited->effect, "setting", fmt::format("{} = {} {}", entry.name, value, limited->consequence),
                file_line(entry.location), std::string(limited->advice)});
}

void check_entry(const IniFile::Entry& entry, Settings section, Findings& findings) {
  if (!succeeds([&] { section.use_section(entry.section); })) {
    return findings.add(
        {Effect::Changes,
         "setting",
         fmt::format("Puppet ignores this whole file because of [{}], and bunraku only that section", entry.section),
         {section.string("config")},
         "remove the section, and see that the rest is still wanted"});
  }
  if (find_setting(entry.name) == nullptr) {
    if (!is_known_to_puppet(entry.name)) return;
    return findings.add({Effect::Lacks, "setting", fmt::format("there is no setting named {}", entry.name),
                         file_line(entry.location), "it is ignored: remove it if the site can do without"});
  }
  findings.attempt("setting", section.string("config"), "correct the value", [&] {
    section.value(entry.name);
    check_limits(entry, section, findings);
  });
}

void check_route_file(const std::string& path, Findings& findings) {
  const Value routes = is_file(path) ? read_yaml_file(path) : Value();
  for (const auto& [application, indirections] : routes.is_hash() ? routes.as_hash() : Hash()) {
    for (const auto& [indirection, route] : indirections.is_hash() ? indirections.as_hash() : Hash()) {
      for (const std::string_view use : {"terminus", "cache"}) {
        const std::string terminus = route.get(use).string_or();
        if (terminus.empty() || contains(kBuiltInTermini, terminus)) continue;
        findings.add({use == "cache" ? Effect::Lacks : Effect::Changes,
                      "terminus",
                      fmt::format("the {} '{}' for the {} of {} is not used", use, terminus, display(indirection),
                                  display(application)),
                      {path},
                      "do its work in a report processor, a classifier or an external fact"});
      }
    }
  }
}

void check_devices(const std::string& path, Findings& findings) {
  if (!is_file(path) || !Regex::get(R"(^\s*\[)").matches(utf8::scrub(read_file(path)))) return;
  findings.add({Effect::Lacks, "devices", "there is no command device", {path}, "keep Puppet for network devices"});
}

}  // namespace

preview::FileLine location_of_setting(const Settings& settings, std::string_view name) {
  preview::FileLine location{settings.string("config")};
  for (const IniFile::Entry& entry : IniFile(location.file).entries()) {
    const bool wins = location.line == 0 || entry.section != "main";
    if (entry.name == name && wins && is_in_force(entry, settings)) location = file_line(entry.location);
  }
  return location;
}

void check_profile(const Settings& settings, const preview::FileLine& origin, Findings& findings) {
  const auto& puppet = installed_puppet();
  if (!puppet || puppet->release().major() == settings.compat()) return;
  findings.add({Effect::Changes, "profile",
                fmt::format("version {} is installed, but bunraku would behave as {}", puppet->version,
                            settings.puppet_version()),
                origin,
                "set compat to the installed major version; if there is no such profile, compare the catalogs first"});
}

void check_settings(const Settings& settings, Findings& findings) {
  for (const IniFile::Entry& entry : IniFile(settings.string("config")).entries())
    check_entry(entry, settings, findings);
  check_profile(settings, location_of_setting(settings, "compat"), findings);
  const std::string routes = settings.string("route_file");
  findings.attempt("terminus", routes, "correct the file", [&] { check_route_file(routes, findings); });
  const std::string devices = settings.string("deviceconfig");
  findings.attempt("devices", devices, "run doctor as root", [&] { check_devices(devices, findings); });
}

}  // namespace bunraku::doctor
