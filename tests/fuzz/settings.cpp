#include "environment/settings.h"

#include "environment/environment.h"
#include "environment/ini_file.h"
#include "support/text.h"
#include "targets.h"

namespace bunraku::fuzz {
namespace {

Settings scratch_settings() {
  Settings settings(RunMode::Server);
  settings.set("confdir", scratch_path("settings"));
  settings.set("codedir", scratch_path("settings"));
  return settings;
}

/// Reads every setting that the file gives, with the getter for its type.
bool reads_puppet_conf(std::string_view input) {
  const std::string path = put_file("settings/puppet.conf", input);
  Settings settings = scratch_settings();
  if (!succeeds([&] { settings.load_config_file(); })) return false;
  bool valid = true;
  for (const IniFile::Entry& entry : IniFile(path).entries()) {
    const SettingDefinition* definition = find_setting(entry.name);
    if (definition == nullptr) continue;
    valid &= succeeds([&] {
      using enum SettingType;
      settings.list(entry.name);
      const SettingType type = definition->type;
      if (type == Integer || type == Duration || type == Lifetime || type == Priority) settings.integer(entry.name);
    });
  }
  return valid;
}

bool edits_puppet_conf() {
  return succeeds([] {
    IniFile file(scratch_path("settings/puppet.conf"));
    file.set("agent", "server", "puppet");
    file.remove("main", "certname");
    file.entries();
  });
}

bool reads_environment_conf(std::string_view input) {
  // A pattern with a slash could search the whole machine.
  if (contains(input, "/") && input.find_first_of("*?[{") != std::string_view::npos) return true;
  put_file("settings/environments/production/environment.conf", input);
  Settings settings = scratch_settings();
  // An environment pins the directories of its module path, and those must be ours.
  settings.set("modulepath", scratch_path("settings/modules"));
  return succeeds([&] { Environment(settings).setting("environment_timeout"); });
}

}  // namespace

bool settings(std::string_view input) {
  const bool as_puppet_conf = reads_puppet_conf(input) && edits_puppet_conf();
  return reads_environment_conf(input) && as_puppet_conf;
}

}  // namespace bunraku::fuzz
