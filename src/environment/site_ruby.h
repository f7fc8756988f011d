#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bunraku {

class Settings;

/// The Ruby that a site has installed beside Puppet, outside any module. Finding it starts no Ruby.
struct SiteRuby {
  struct Gem {
    std::string name;
    std::string directory;
    std::string specification;
    /// Why our Ruby cannot load it, such as "is built for Java"; empty if it can.
    std::string obstacle;
  };

  /// Directories of Puppet's load path. They hold Puppet's own code too.
  std::vector<std::string> directories;
  std::vector<std::string> gem_homes;
  /// Those in `gem_homes`, but for Puppet, Facter and their parts.
  std::vector<Gem> gems;

  /// The file of a report processor, in a directory or a gem. Never one of Puppet's own.
  std::optional<std::string> find_report_processor(std::string_view name) const;
};

/// Whether `name`, in the setting `reports`, needs no Ruby.
bool is_built_in_processor(std::string_view name);

/// What this process may load, in Debian's layout and upstream's. It also looks where puppetserver does, and logs a
/// warning if puppetserver.conf cannot be read. The server's account can write there, so of root's commands only
/// `server` does that.
SiteRuby find_site_ruby(const Settings& settings);

}  // namespace bunraku
