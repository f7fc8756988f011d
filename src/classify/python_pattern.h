#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/regex.h"

namespace bunraku {

/// A regular expression in Python's dialect, as reclass's configuration has them.
class PythonPattern {
 public:
  /// Throws Error if it is not valid.
  explicit PythonPattern(std::string_view source);

  std::optional<Match> search(std::string_view text) const { return regex_->search(text); }
  /// `replacement` with `\1`, `\g<1>` and `\g<name>` filled in. Throws Error for a group that the pattern lacks.
  std::string expand(const Match& match, std::string_view replacement) const;

 private:
  size_t group_named(std::string_view name) const;
  std::string translate(std::string_view source);
  size_t translate_group(std::string_view rest, std::string& out);

  std::vector<std::string> group_names_{""};  ///< By number; empty for a group without a name.
  const Regex* regex_ = nullptr;
};

}  // namespace bunraku
