#include "environment/setting_values.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

Error bad_setting(const SettingDefinition& definition, std::string_view text, std::string_view expected) {
  return Error("setting-invalid", "the setting '{}' must be {}, not '{}'", definition.name, expected, text);
}

std::optional<bool> setting_boolean(std::string_view text) {
  if (equals_ignoring_case(text, "true")) return true;
  return equals_ignoring_case(text, "false") ? std::optional(false) : std::nullopt;
}

Value parse_duration(const SettingDefinition& definition, std::string_view text) {
  constexpr std::string_view kUnits = "smhdy";
  constexpr int64_t kSeconds[] = {1, 60, 3600, 86'400, 31'536'000};
  if (definition.type == SettingType::Lifetime && text == "unlimited") {
    return Value::floating(std::numeric_limits<double>::infinity());
  }
  const size_t unit = text.empty() ? std::string_view::npos : kUnits.find(text.back());
  const bool has_unit = unit != std::string_view::npos;
  const auto count = plain_integer(text.substr(0, text.size() - (has_unit ? 1 : 0)));
  int64_t seconds = 0;
  if (!count || *count < 0 || __builtin_mul_overflow(*count, has_unit ? kSeconds[unit] : 1, &seconds)) {
    throw bad_setting(definition, text, "a duration such as 90, 90s, 30m, 6h, 2d or 5y");
  }
  return Value::integer(seconds);
}

Value parse_priority(const SettingDefinition& definition, std::string_view text) {
  constexpr std::pair<std::string_view, int> kNames[] = {{"high", -10}, {"normal", 0}, {"low", 10}, {"idle", 19}};
  for (const auto& [name, niceness] : kNames) {
    if (name == text) return Value::integer(niceness);
  }
  if (const auto number = plain_integer(text)) return Value::integer(*number);
  throw bad_setting(definition, text, "a number, high, normal, low or idle");
}

Value parse_choice(const SettingDefinition& definition, std::string_view text) {
  const std::vector<std::string_view> choices = split(definition.choices, ",");
  if (!contains(choices, text)) {
    throw bad_setting(definition, text, "one of " + replace_all(definition.choices, ",", ", "));
  }
  // Only certificate_revocation offers these two; `true` stands for its first choice.
  if (text == "false") return Value::boolean(false);
  return Value::string(text == "true" ? choices[0] : text);
}

Value parse_items(std::string_view text, bool pairs) {
  Array items;
  for (const std::string& item : comma_list(text)) {
    const std::vector<std::string_view> parts = split(item, ":");
    items.push_back(pairs ? Value::strings({parts.begin(), parts.end()}) : Value::string(item));
  }
  return Value::array(std::move(items));
}

std::string home_directory(const std::string& user) {
  if (auto home = environment_variable("HOME"); user.empty() && home && home->starts_with('/')) return std::move(*home);
  const passwd* entry = user.empty() ? getpwuid(geteuid()) : getpwnam(user.c_str());
  if (entry == nullptr) throw Error("no-home-folder", "cannot find the home directory that '~{}' stands for", user);
  return entry->pw_dir;
}

}  // namespace

Value parse_setting(const SettingDefinition& definition, std::string_view text) {
  const std::optional<bool> flag = setting_boolean(text);
  switch (definition.type) {
    case SettingType::String:
      if (definition.name == "certname" && ascii_lower(text) != text)
        throw bad_setting(definition, text, "in lower case");
      return flag ? Value::boolean(*flag) : Value::string(text);
    case SettingType::Boolean:
      if (!flag) throw bad_setting(definition, text, "true or false");
      return Value::boolean(*flag);
    case SettingType::Integer:
      if (const auto number = plain_integer(text)) return Value::integer(*number);
      throw bad_setting(definition, text, "a whole number");
    case SettingType::Duration:
    case SettingType::Lifetime: return parse_duration(definition, text);
    case SettingType::File: return Value::string(text.empty() ? "" : expand_path(text));
    case SettingType::Path: return Value::string(join(split_search_path(text), ":"));
    case SettingType::List:
    case SettingType::Pairs: return parse_items(text, definition.type == SettingType::Pairs);
    case SettingType::Choice: return parse_choice(definition, text);
    case SettingType::Priority: return parse_priority(definition, text);
    case SettingType::Autosign:
      if (!flag && !text.starts_with('/')) throw bad_setting(definition, text, "true, false or an absolute path");
      return flag ? Value::boolean(*flag) : Value::string(text);
  }
  return {};
}

std::string setting_text(const Value& value) {
  if (value.is_string()) return std::string(value.as_string());
  if (value.is_boolean()) return value.as_boolean() ? "true" : "false";
  if (value.is_integer()) return std::to_string(value.as_integer());
  if (value.is_float()) return "unlimited";
  if (!value.is_array()) return "";
  const auto item_string = [](const Value& item) { return join(strings_of(flatten(item), &Value::as_string), ":"); };
  return join(strings_of(value.as_array(), item_string), ",");
}

std::string expand_path(std::string_view path, std::string_view base) {
  if (!path.starts_with('~')) return absolute_path(path, base);
  const size_t slash = std::min(path.find('/'), path.size());
  return absolute_path(home_directory(std::string(path.substr(1, slash - 1))).append(path.substr(slash)));
}

std::vector<std::string> split_search_path(std::string_view text) {
  std::vector<std::string> directories;
  for (const std::string_view directory : split(text, ":")) {
    if (!directory.empty()) directories.push_back(expand_path(directory));
  }
  return directories;
}

}  // namespace bunraku
