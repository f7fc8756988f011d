#include "support/glob.h"

#include <unistd.h>

#include "scratch_directory.h"
#include "support/text.h"

namespace bunraku {

TEST_CASE("names match as in Ruby's fnmatch") {
  CHECK(glob_matches("c?t*", "cét/x"));
  CHECK(glob_matches("[a-c][!a][\\]]", "bb]"));
  CHECK(glob_matches("\\*", "*"));
  CHECK_FALSE(glob_matches("[a", "a"));
  CHECK_FALSE(glob_matches("*", ".profile"));
  CHECK(glob_matches("*", ".profile", {.dot_match = true}));
  CHECK_FALSE(glob_matches("{a,b}", "a"));
  CHECK(glob_matches("{a,b{c,d}}x", "bdx", {.braces = true}));
  CHECK(glob_matches("[a-c]A", "Ba", {.ignore_case = true}));
  CHECK_FALSE(glob_matches("*", "a/b", {.pathname = true}));
  CHECK(glob_matches("**/*.rb", "a/b/c.rb", {.pathname = true}));
  CHECK_FALSE(glob_matches("**/*.rb", "a/.b/c.rb", {.pathname = true}));
  CHECK_FALSE(glob_matches("*a*a*a*a*a*a*a*a*a*a*b", std::string(500, 'a')));
}

TEST_CASE("paths come in the order of Ruby's Dir.glob") {
  const ScratchDirectory directory;
  for (const char* name : {"b.pp", "a/z.pp", "a.pp", "c/d/e.pp", ".hidden/x.pp", ".x.pp"}) directory.put(name);
  REQUIRE(symlink(".", directory.path("c/loop").c_str()) == 0);
  const auto found = [&](std::string_view pattern) {
    return replace_all(join(glob_paths(directory.path(pattern)), " "), directory.path() + "/", "");
  };
  CHECK(found("**/*.pp") == "a/z.pp a.pp b.pp c/d/e.pp");
  CHECK(found("{b,a,absent}.pp") == "b.pp a.pp");
  CHECK(found("{b,a}*.pp") == "b.pp a.pp");
  CHECK(found("*/{d/e,z}.pp") == "a/z.pp c/d/e.pp");
  CHECK(found("**/{b,a,a}.pp") == "a.pp b.pp");
  CHECK(found("**/") == " a/ c/ c/d/");
  CHECK(found("*/") == "a/ c/");
  CHECK(found("c/*/d/*") == "c/loop/d/e.pp");
  CHECK(found(".*.pp") == ".x.pp");
  CHECK(found("a.pp/*").empty());
}

}  // namespace bunraku
