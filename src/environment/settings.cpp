#include "environment/settings.h"

#include <algorithm>
#include <limits>

#include "environment/ini_file.h"
#include "environment/setting_values.h"
#include "support/error.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kConfigSections[] = {"main", "user", "agent", "server", "master"};

/// In the order of RunMode.
constexpr std::string_view kRunModeNames[] = {"user", "agent", "server"};

const SettingDefinition& known_setting(std::string_view name) {
  if (const SettingDefinition* definition = find_setting(name)) return *definition;
  throw Error("setting-unknown", "there is no setting named '{}'", name)
      .suggest(name, strings_of(all_settings(), &SettingDefinition::name));
}

/// The name in `$name` or `${name}` at the start of `text`, and the length of the whole reference.
std::pair<std::string_view, size_t> setting_reference(std::string_view text) {
  const bool braced = text.starts_with("${");
  const size_t start = braced ? 2 : 1;
  size_t end = start;
  while (end < text.size() && is_word(text[end])) ++end;
  if (end == start || (braced && !text.substr(end).starts_with('}'))) return {"", 1};
  return {text.substr(start, end - start), end + (braced ? 1 : 0)};
}

}  // namespace

Settings::Settings(RunMode mode, std::string_view application)
    : mode_(mode), application_(application), section_(kRunModeNames[static_cast<size_t>(mode)]) {}

void Settings::set(std::string_view name, std::string_view text) {
  flags_[std::string(known_setting(name).name)] = {std::string(text), {}};
  forget_resolved();
}

bool Settings::take_flag(const std::vector<std::string>& arguments, size_t& position) {
  const std::string_view argument = arguments[position];
  if (!argument.starts_with("--")) return false;
  const size_t equals = argument.find('=');
  const bool has_value = equals != std::string_view::npos;
  const std::string name = replace_all(argument.substr(0, equals).substr(2), "-", "_");

  if (const SettingDefinition* definition = find_setting(name)) {
    if (has_value) {
      set(name, unquote_setting(argument.substr(equals + 1)));
    } else if (definition->type == SettingType::Boolean) {
      set(name, "true");
    } else if (position + 1 < arguments.size()) {
      set(name, unquote_setting(arguments[++position]));
    } else {
      throw Error("flag-needs-value", "{} needs a value", argument);
    }
  } else {
    const SettingDefinition* negated = name.starts_with("no_") && !has_value ? find_setting(name.substr(3)) : nullptr;
    if (negated == nullptr || (negated->type != SettingType::Boolean && negated->name != "color")) return false;
    set(negated->name, "false");
  }
  ++position;
  return true;
}

void Settings::load_config_file() {
  sections_.clear();
  for (IniFile::Entry& entry : IniFile(string("config")).entries()) {
    if (!contains(kConfigSections, entry.section)) {
      log::warning_once(
          "section " + entry.section,
          fmt::format("ignoring [{}]: the sections are [main], [user], [agent] and [server]", entry.section),
          entry.location);
    } else if (find_setting(entry.name) == nullptr && find_setting(ascii_lower(entry.name)) != nullptr) {
      log::warning_once("setting " + entry.name,
                        fmt::format("ignoring '{}': the names of settings are in lower case", entry.name),
                        entry.location);
    } else if (find_setting(entry.name) == nullptr) {
      log::debug(fmt::format("ignoring the unknown setting '{}' {}", entry.name, entry.location.describe()));
    } else {
      // The first of two lines with one name wins, as in Puppet.
      sections_[entry.section].try_emplace(
          entry.name, Given{std::move(entry.value), entry.location, std::move(entry.file_options)});
    }
  }
  forget_resolved();
}

void Settings::use_section(std::string_view section) {
  if (!contains(kConfigSections, section)) {
    throw Error("section-unknown", "puppet.conf has no section '{}': use main, user, agent or server", section);
  }
  section_ = section == "master" ? "server" : section;
  forget_resolved();
}

void Settings::forget_resolved() {
  resolved_.clear();
  kept_profile_.reset();
  release_.reset();
}

void Settings::check_flags() const {
  for (const auto& [name, given] : flags_) {
    if (!setting_is_in_profile(name, *this) && compat() >= 9) {
      throw Error("setting-removed", "there is no --{} in profile {}", name, compat());
    }
    value(name);
  }
}

std::vector<const Settings::Given*> Settings::lines_for(std::string_view name) const {
  std::vector<const Given*> lines;
  const std::string_view sections[] = {section_, section_ == "server" ? "master" : "", "main"};
  for (const std::string_view section_name : sections) {
    const auto section = sections_.find(section_name);
    if (section == sections_.end()) continue;
    if (const auto* entry = find_value(section->second, name)) lines.push_back(entry);
  }
  return lines;
}

const Settings::Given* Settings::find_given(std::string_view name) const {
  if (const auto flag = flags_.find(name); flag != flags_.end()) return &flag->second;
  const std::vector<const Given*> lines = lines_for(name);
  return !lines.empty() && setting_is_in_profile(name, *this) ? lines.front() : nullptr;
}

std::vector<std::string> Settings::vendor_directories() const { return split_search_path(string("vendormoduledir")); }

std::vector<std::string> Settings::with_file_options() const {
  std::vector<std::string> names;
  for (const auto& [heading, section] : sections_) {
    for (const auto& [name, line] : section) {
      if (line.file_options.empty() || find_setting(name)->type != SettingType::File) continue;
      if (contains(lines_for(name), &line)) names.push_back(name);
    }
  }
  sort_unique(names);
  return names;
}

FileOptions Settings::file_options(std::string_view name) const {
  FileOptions options;
  const std::vector<const Given*> lines = lines_for(name);
  for (size_t i = lines.size(); i-- > 0;) options.read(lines[i]->file_options, lines[i]->location);
  return boolean("manage_internal_file_permissions") ? options : FileOptions();
}

Value Settings::resolve(const SettingDefinition& definition) const {
  const Given* given = find_given(definition.name);
  const std::optional<std::string> text = given != nullptr ? given->text : default_text(definition);
  if (!text) return {};
  if (definition.name == "code") return Value::string(*text);
  try {
    return parse_setting(definition,
                         interpolate(*text, definition.name == "config_version" ? string("environment") : ""));
  } catch (Error& error) {
    if (given != nullptr) error.at(given->location);
    throw;
  }
}

Value Settings::value(std::string_view name) const {
  if (const auto known = resolved_.find(name); known != resolved_.end()) return known->second;
  const SettingDefinition& definition = known_setting(name);
  if (const auto start = std::find(resolving_.begin(), resolving_.end(), name); start != resolving_.end()) {
    throw Error("setting-cycle", "the setting '{}' is defined by itself: {} -> {}", name,
                join({start, resolving_.end()}, " -> "), name);
  }
  resolving_.push_back(definition.name);
  Value result;
  try {
    result = resolve(definition);
  } catch (const Error&) {
    resolving_.pop_back();
    throw;
  }
  resolving_.pop_back();
  result.freeze();
  resolved_.emplace(name, result);
  return result;
}

std::string Settings::interpolate(std::string_view text, std::string_view environment) const {
  std::string result;
  for (size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
    result += text.substr(0, dollar);
    const auto [name, length] = setting_reference(text.substr(dollar));
    if (name.empty()) {
      result += '$';
    } else if (name == "run_mode") {
      result += section_;
    } else if (name != "environment") {
      const Value found = value(name);
      if (found.is_undef()) throw Error("setting-has-no-value", "'${}' is used, but that setting has no value", name);
      result += setting_text(found);
    } else if (environment.empty()) {
      log::warning_once("$environment",
                        "$environment is replaced only in config_version, and stays as it is elsewhere");
      result += text.substr(dollar, length);
    } else {
      result += environment;
    }
    text.remove_prefix(dollar + length);
  }
  return result.append(text);
}

std::string Settings::string(std::string_view name) const { return setting_text(value(name)); }

bool Settings::boolean(std::string_view name) const { return value(name).truthy(); }

int64_t Settings::integer(std::string_view name) const {
  const Value number = value(name);
  if (number.is_float()) return std::numeric_limits<int64_t>::max();
  return number.is_undef() ? 0 : number.as_integer();
}

std::vector<std::string> Settings::list(std::string_view name) const {
  return comma_list(string(name), known_setting(name).type == SettingType::Path ? ":" : ",");
}

bool Settings::given_by_flag(std::string_view name) const { return flags_.contains(name); }

bool Settings::given(std::string_view name) const { return find_given(name) != nullptr; }

}  // namespace bunraku
