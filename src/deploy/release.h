#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku {

/// "stdlib" from "puppetlabs-stdlib", "puppetlabs/stdlib" or "stdlib".
std::string short_module_name(std::string_view title);

/// The versions that a requirement allows.
class VersionRange {
 public:
  /// As metadata.json writes them, and librarian-puppet's `~> 1.2`. An empty string allows all. Nothing if it is not a
  /// range.
  static std::optional<VersionRange> parse(std::string_view text);
  /// False for a string that is not a version.
  bool includes(std::string_view version) const;

 private:
  Value range_;
};

struct ReleaseDependency {
  std::string title;  ///< "author-name".
  std::string range;
};

/// One version of a module, as its metadata describes it.
struct Release {
  std::string title;
  std::string version;
  std::vector<ReleaseDependency> dependencies;

  static Release from_metadata(const Value& metadata);
  /// From the metadata.json in `directory`; empty if there is none that can be read.
  static Release in_directory(const std::string& directory);
};

}  // namespace bunraku
