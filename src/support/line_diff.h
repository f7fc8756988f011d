#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bunraku {

/// The lines of `text`, each with its newline; the last may lack one.
std::vector<std::string_view> lines_with_ends(std::string_view text);

/// The hunks that `diff -u` prints, without its two lines of file names; empty if the strings are equal. Past a
/// thousand changed lines it stops seeking the shortest answer, and replaces all from the first change to the last.
std::string unified_diff(std::string_view before, std::string_view after);

}  // namespace bunraku
