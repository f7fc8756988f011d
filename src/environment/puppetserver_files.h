#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku {

class Settings;

/// puppetserver's conf.d, in Debian's layout or upstream's. Empty if there is none.
std::string puppetserver_directory(const Settings& settings);
/// The files there that have a top-level `section`.
std::vector<std::string> puppetserver_files(const Settings& settings, std::string_view section);
/// What the first of those gives for `key`, or undef.
Value puppetserver_value(const Settings& settings, std::string_view section, std::string_view key);

}  // namespace bunraku
