#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace bunraku {

/// The format of puppet.conf, environment.conf and puppetdb.conf. Edits leave every other line as it was.
class IniFile {
 public:
  struct Entry {
    std::string section;  ///< "main" before the first heading.
    std::string name;
    std::string value;  ///< Without quotes or a trailing `{owner = ...}`.
    Location location;
    std::string file_options;  ///< What was between those braces.
  };

  /// In puppetdb.conf, `;` starts a comment too, a heading may hold anything, there is no section before the first
  /// heading, and a value is taken as it stands.
  enum class Dialect : bool { Puppet, PuppetDb };

  /// An absent file reads as empty.
  explicit IniFile(std::string path, Dialect dialect = Dialect::Puppet);

  /// The settings in order. Throws Error for a line that is no setting, heading or comment.
  std::vector<Entry> entries() const;

  void set(std::string_view section, std::string_view name, std::string_view value);
  /// Removes a setting, repeats too, and returns its first line.
  std::optional<std::string> remove(std::string_view section, std::string_view name);
  /// Replaces the file atomically, through any link, and keeps its owner and mode.
  void save() const;

 private:
  enum class LineKind : uint8_t { Blank, Heading, Setting, Malformed };

  struct Line {
    std::string text;  ///< Without its end.
    std::string section;
    LineKind kind = LineKind::Blank;
    std::string name;
    size_t value_offset = 0;
  };

  Line parse_line(std::string_view text, std::string_view section) const;

  std::string path_;
  bool puppetdb_;
  std::string line_end_ = "\n";
  std::vector<Line> lines_;
};

/// Drops a quote at either end, as Puppet does for values in files and flags alike.
std::string_view unquote_setting(std::string_view text);

}  // namespace bunraku
