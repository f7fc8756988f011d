#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"

namespace bunraku {

/// Converts an interpolated string to the setting's type. Throws Error if it does not fit.
Value parse_setting(const SettingDefinition& definition, std::string_view text);
/// The string that gives a setting's value: the reverse of `parse_setting`.
std::string setting_text(const Value& value);

/// Whether the profile's Puppet has this setting. If not, a file's line for it is ignored.
bool setting_is_in_profile(std::string_view name, const Settings& settings);

/// Ruby's `File.expand_path`: absolute, with `~` and `~user` replaced.
std::string expand_path(std::string_view path, std::string_view base = "");
/// The directories between colons, expanded. Empty ones are dropped.
std::vector<std::string> split_search_path(std::string_view text);

}  // namespace bunraku
