#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bunraku {

/// Ruby's File::FNM_ flags.
struct GlobFlags {
  bool pathname = false;     ///< Wildcards do not match `/`, and `**/` matches any number of directories.
  bool dot_match = false;    ///< Wildcards match a leading dot.
  bool braces = false;       ///< `{a,b}` offers alternatives (FNM_EXTGLOB).
  bool ignore_case = false;  ///< For ASCII letters.
};

/// Ruby's `File.fnmatch?`: `*`, `?`, `[set]`, `[^set]` and backslash escapes, by UTF-8 character.
bool glob_matches(std::string_view pattern, std::string_view text, GlobFlags flags = {});

/// Ruby's `Dir.glob`: the paths that exist and match, in Ruby's order (names sorted by bytes, and in each
/// directory the alternatives of a brace in turn, unless a `**/` comes before it). `**/` does not follow links. Unlike
/// Ruby's, it throws Error for a directory that cannot be read, and no wildcard matches `lost+found`. Of the flags only
/// `dot_match` counts.
std::vector<std::string> glob_paths(std::string_view pattern, GlobFlags flags = {});

}  // namespace bunraku
