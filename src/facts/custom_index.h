#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/string_map.h"

namespace bunraku::facts {

/// Tells from the text of Ruby fact files which facts they may define, so that Ruby starts only for those. Whatever it
/// cannot see through counts as defining everything.
class CustomFactIndex {
 public:
  explicit CustomFactIndex(const std::vector<std::string>& directories);

  /// The files, in the order in which they load.
  const std::vector<std::string>& files() const { return files_; }
  bool may_define(std::string_view name);

 private:
  /// These return whether the text, or a file that it requires, defines any fact.
  bool scan_file(const std::string& path);
  bool scan_definitions(std::string_view text);
  bool scan_requires(std::string_view text, const std::string& path);

  std::vector<std::string> files_;
  std::vector<std::string> libraries_;
  StringMap<bool> scanned_;
  StringSet names_;
  /// The fixed beginnings of names that are computed. An empty one stands for every name.
  std::vector<std::string> prefixes_;
};

}  // namespace bunraku::facts
