#include "cli/config.h"

#include <algorithm>

#include "cli/command.h"
#include "environment/environment.h"
#include "environment/ini_file.h"
#include "environment/setting_values.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::cli {
namespace {

constexpr Flag kConfigFlags[] = {
    {"section", "NAME", "The section of puppet.conf: main (the default), user, agent or server"},
    {"render-as", "FORMAT", "For print: console, json or yaml"},
};

/// An agent names an environment that only its server has, so a missing one must not stop us.
std::optional<Environment> environment_if_present(const Settings& settings) {
  try {
    return std::optional<Environment>(std::in_place, settings);
  } catch (const Error& error) {
    if (error.name() != errors::kEnvironmentNotFound) throw;
    return std::nullopt;
  }
}

std::string no_such_setting(const std::string& name) {
  const std::optional<std::string> nearest = nearest_name(name, strings_of(all_settings(), &SettingDefinition::name));
  return fmt::format("there is no setting named '{}'{}", name, nearest ? " (did you mean '" + *nearest + "'?)" : "");
}

Value printed_setting(const Settings& settings, const std::optional<Environment>& environment,
                      const std::string& name) {
  const SettingDefinition* definition = find_setting(name);
  if (definition == nullptr) {
    // Scripts ask for settings of other versions, and Puppet answers with an empty line.
    log::warning(no_such_setting(name));
    return {};
  }
  if (!environment && (name == "modulepath" || name == "manifest") && !settings.given(name)) {
    log::warning(fmt::format("there is no environment '{}' here to give {}", settings.string("environment"), name));
  }
  const Value value = environment ? environment->setting(name) : settings.value(name);
  const bool as_string = value.is_float() || name == "server_list";
  return as_string ? Value::string(setting_text(value)) : value;
}

void set_setting(const Invocation& invocation, std::string section) {
  if (invocation.words.size() != 2) throw invocation.usage_error("'config set' takes a setting and its value");
  const std::string& name = invocation.words[0];
  const std::string& value = invocation.words[1];
  if (!consists_of(name, is_word)) {
    throw invocation.usage_error(fmt::format("'{}' cannot be the name of a setting", name));
  }
  if (find_setting(name) != nullptr) {
    Settings trial = invocation.settings;
    trial.set(name, unquote_setting(value));
    trial.check_flags();
  } else {
    log::warning(no_such_setting(name) + "; writing it all the same");
  }
  IniFile file(invocation.settings.string("config"));
  if (section == "master") {
    file.remove(section, name);
    section = "server";
  }
  file.set(section, name, value);
  file.save();
}

void delete_setting(const Invocation& invocation, const std::string& section) {
  if (invocation.words.size() != 1) throw invocation.usage_error("'config delete' takes one setting");
  const std::string& name = invocation.words[0];
  IniFile file(invocation.settings.string("config"));
  const bool server = section == "server" || section == "master";
  std::string report;
  for (const std::string& each : server ? std::vector<std::string>{"master", "server"} : std::vector{section}) {
    if (const auto line = file.remove(each, name))
      report += fmt::format("Deleted setting from '{}': '{}'\n", each, *line);
  }
  if (report.empty()) {
    log::warning(
        fmt::format("section [{}] of {} does not set '{}'", section, invocation.settings.string("config"), name));
    return;
  }
  file.save();
  print(report);
}

int run_config(Invocation& invocation) {
  const std::string action = invocation.take_action({"print", "set", "delete"});
  const std::string section = invocation.value("section").value_or("main");
  invocation.settings.use_section(section);
  if (action == "print") {
    return print_settings(invocation.settings, invocation.words, invocation.value("render-as").value_or("console"));
  }
  if (action == "set") {
    set_setting(invocation, section);
  } else {
    delete_setting(invocation, section);
  }
  return 0;
}

}  // namespace

int print_settings(const Settings& settings, std::vector<std::string> names, std::string_view format) {
  if (names.empty() || names == std::vector<std::string>{"all"}) {
    names = strings_of(all_settings(), &SettingDefinition::name);
    std::erase_if(names, [&](const std::string& name) { return !setting_is_in_profile(name, settings); });
  }
  std::ranges::sort(names);
  const std::optional<Environment> environment = environment_if_present(settings);
  Hash values;
  for (const std::string& name : names) values.set(name, printed_setting(settings, environment, name));

  std::string text;
  if (format != "console") {
    text = render_data(Value::hash(values), format);
  } else if (values.size() == 1) {
    text = ruby_to_s(values.entry(0).value);
  } else {
    for (const auto& [name, value] : values) text += fmt::format("{} = {}\n", name.as_string(), ruby_to_s(value));
  }
  print_line(text);
  return 0;
}

constexpr Command kConfigCommand{
    .name = "config",
    .summary = "Print settings, or change them in puppet.conf",
    .usage = "config print [SETTING...]\nconfig set SETTING VALUE\nconfig delete SETTING",
    .example = "config print modulepath\nconfig set runinterval 1h --section agent",
    .flags = kConfigFlags,
    .run = run_config,
};

}  // namespace bunraku::cli
