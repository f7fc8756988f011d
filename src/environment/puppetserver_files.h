#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bunraku {

class Settings;

/// The files in puppetserver's conf.d, in Debian's layout or upstream's, that have a top-level `section`.
std::vector<std::string> puppetserver_files(const Settings& settings, std::string_view section);

}  // namespace bunraku
