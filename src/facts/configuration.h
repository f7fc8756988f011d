#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bunraku::facts {

/// What facter.conf says.
struct Configuration {
  /// Facts, dotted parts of facts, groups and the names of external fact files. The file's own groups are expanded.
  std::vector<std::string> blocklist;
  std::vector<std::string> external_directories;
  std::vector<std::string> custom_directories;
  bool external = true;
  bool custom = true;
  bool has_ttls = false;  ///< They have no effect.
  std::string path;       ///< Empty if there is no file.

  bool blocks(std::string_view name) const;
};

/// Reads `path`, or if that is empty the first facter.conf in its usual paths. A file that cannot be read draws a
/// warning and counts as empty.
Configuration read_configuration(const std::string& path);

}  // namespace bunraku::facts
