#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classify/python_pattern.h"
#include "support/source.h"

namespace bunraku::inventory {

/// An entry of `class_mappings`: a glob or a /regular expression/, then the classes of the nodes that it matches.
class ClassMapping {
 public:
  /// `line` is split into words as a shell would. Throws Error.
  ClassMapping(std::string_view line, Location location);

  /// None if it does not match.
  std::vector<std::string> classes_for(std::string_view node) const;
  Location location() const { return location_; }

 private:
  std::string glob_;
  std::optional<PythonPattern> pattern_;
  std::vector<std::string> classes_;
  Location location_;
};

}  // namespace bunraku::inventory
