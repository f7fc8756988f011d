#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/string_map.h"

namespace bunraku {

/// The Ruby files directly in a list of directories, by name. Listing each directory once is cheaper than asking every
/// module about every name.
class PluginIndex {
 public:
  struct File {
    std::string path;
    size_t rank;  ///< The position of its directory in the list.
  };

  /// Of two files with one name, that in the earlier directory wins.
  explicit PluginIndex(const std::vector<std::string>& directories);

  /// `name` has no `.rb`. Null if there is none.
  const File* find(std::string_view name) const;
  std::vector<std::string> names() const;

 private:
  StringMap<File> files_;
};

/// "a::b::c" below `directory` is directory/a/b/c.EXTENSION. Empty if `name` could lead out of the directory.
std::string path_for_name(std::string_view directory, std::string_view name, std::string_view extension);

/// The names of the files with this extension at any depth below `directory`, each after `prefix`, for suggestions.
void list_names_below(const std::string& directory, std::string_view extension, const std::string& prefix,
                      std::vector<std::string>& out);

}  // namespace bunraku
