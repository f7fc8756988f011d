#include "support/error.h"

#include <doctest/doctest.h>

#include "support/files.h"
#include "support/symbol.h"
#include "support/text.h"

namespace bunraku {

TEST_CASE("an error shows its place, the line, a caret and the nearest name") {
  const uint32_t file = add_source("/site.pp", "$a = 1\r\n$é = $knwon\r\n");
  const Error error =
      Error("test", "unknown variable '{}'", Symbol("knwon")).at({file, 14}).suggest("knwon", {"known"});
  CHECK(error.render() ==
        "unknown variable 'knwon' (file: /site.pp, line: 2, column: 6)\n"
        "    2 | $é = $knwon\n"
        "      |      ^\n"
        "  did you mean 'known'?");
}

TEST_CASE("an excerpt hides a literal secret") {
  const uint32_t file = add_source("", "f(Sensitive('it\\'s'), 1)");
  CHECK(Location{file, 0}.excerpt() == "    1 | f(Sensitive('*****'), 1)\n      | ^");
  for (const char* line : {"f('Sensitive data', Sensitive('hunter2'))", "end of a string', Sensitive('hunter2'))"}) {
    CHECK(Location{add_source("", line), 0}.excerpt().find("hunter2") == std::string::npos);
  }
  CHECK(Location{add_source("/data.yaml", "password: x", Quoting::Secret), 0}.excerpt().empty());
}

TEST_CASE("paths are made absolute by their text") {
  CHECK(absolute_path("../b/./c//", "/a/x") == "/a/b/c");
  CHECK(absolute_path("/../..") == "/");
  CHECK(parent_path("/a") == "/");
  CHECK(base_name("/a/b/") == "b");
}

TEST_CASE("malformed UTF-8 is found") {
  CHECK_FALSE(utf8::find_invalid("añ日😀"));
  CHECK(utf8::find_invalid("ab\xE9") == 2);
  CHECK(utf8::find_invalid("\xED\xA0\x80") == 0);
}

}  // namespace bunraku
