#include <doctest/doctest.h>

#include "support/log.h"
#include "support/table.h"
#include "support/terminal.h"

namespace bunraku {

TEST_CASE("a table pads by characters, and not its last column") {
  CHECK(join(table_lines({{"née", "a", "x"}, {"", "bbb", "yy"}, {"z"}}), "|") == "née  a    x|     bbb  yy|z");
}

TEST_CASE("colour follows the one option") {
  CHECK(paint("a", Color::Red) == "a");
  log::options().color = true;
  CHECK(paint("a", Color::BoldYellow) == "\033[1;33ma\033[0m");
  CHECK(paint("a", Color::None) == "a");
  log::options().color = false;
}

TEST_CASE("lists are read and shortened") {
  CHECK(comma_list(" a, ,b c,") == std::vector<std::string>{"a", "b c"});
  CHECK(some_names({"a", "b", "c"}) == "a, b, c");
  CHECK(some_names({"a", "b", "c"}, 1) == "a and 2 more");
}

}  // namespace bunraku
