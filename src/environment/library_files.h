#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The Ruby files in an environment's `library_directories`. A `directory` is such as "puppet/provider/package".

namespace bunraku {

class Environment;

/// The paths, in the order in which Ruby searches. Hidden files, such as an editor's, are left out.
std::vector<std::string> library_files(const Environment& environment, std::string_view directory);
/// The first NAME.rb. Nothing for a name that is more than a word with dashes.
std::optional<std::string> find_plugin(const Environment& environment, std::string_view directory,
                                       std::string_view name);

}  // namespace bunraku
