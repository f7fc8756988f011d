#include "support/line_diff.h"

#include <doctest/doctest.h>

#include <random>

#include "support/number_text.h"

namespace bunraku {
namespace {

/// Applies hunks as `patch` would, checking each line that they claim to find.
std::string patched(std::string_view text, std::string_view diff) {
  const std::vector<std::string_view> lines = lines_with_ends(text);
  std::string result;
  size_t next = 0;
  for (const std::string_view line : lines_with_ends(diff)) {
    if (line.starts_with('@')) {
      const int64_t start = leading_integer(line.substr(4)).value_or(0);
      while (static_cast<int64_t>(next) + 1 < start) result += lines.at(next++);
      continue;
    }
    if (!line.starts_with('+')) REQUIRE(std::string(lines.at(next++)) == std::string(line.substr(1)));
    if (!line.starts_with('-')) result += line.substr(1);
  }
  while (next < lines.size()) result += lines[next++];
  return result;
}

TEST_CASE("a unified diff has the hunks that diff -u prints") {
  CHECK(unified_diff("a\n", "a\n").empty());
  CHECK(unified_diff("", "a\n") == "@@ -0,0 +1 @@\n+a\n");
  CHECK(unified_diff("a\n", "a") == "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n");
  CHECK(unified_diff("x\n1\n2\n3\n4\n5\n6\ny\n", "1\n2\n3\n4\n5\n6\n") ==
        "@@ -1,8 +1,6 @@\n-x\n 1\n 2\n 3\n 4\n 5\n 6\n-y\n");
  CHECK(unified_diff("x\n1\n2\n3\n4\n5\n6\n7\n", "1\n2\n3\n4\n5\n6\n7\ny\n") ==
        "@@ -1,4 +1,3 @@\n-x\n 1\n 2\n 3\n@@ -6,3 +5,4 @@\n 5\n 6\n 7\n+y\n");
}

TEST_CASE("a unified diff turns one text into the other") {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed,cert-msc*): the same cases on every run.
  const auto make_text = [&](size_t most_lines, size_t kinds) {
    std::string text;
    for (size_t count = random() % most_lines; count > 0; --count) text += std::to_string(random() % kinds) + "\n";
    return text;
  };
  for (int round = 0; round < 505; ++round) {
    // The last few are past the limit of the search.
    const size_t size = round < 500 ? 30 : 4000;
    const std::string shared = make_text(20, 1000);
    const std::string before = make_text(size, size / 10) + shared + make_text(size, 3);
    const std::string after = make_text(size, size / 10) + shared + make_text(size, 3);
    REQUIRE(patched(before, unified_diff(before, after)) == after);
  }
}

}  // namespace
}  // namespace bunraku
