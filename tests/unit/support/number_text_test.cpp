#include "support/number_text.h"

#include <doctest/doctest.h>

namespace bunraku {

TEST_CASE("integers are read as Ruby reads them") {
  CHECK(ruby_integer(" -0x1_f\n") == -31);
  CHECK(ruby_integer("010") == 8);
  CHECK(ruby_integer("0b1", 16) == 0xb1);
  CHECK(ruby_integer("-9223372036854775808") == INT64_MIN);
  for (const char* text : {"", "08", "1__0", "1_", "+ 1", "0x", "9223372036854775808"}) CHECK_FALSE(ruby_integer(text));
  CHECK(leading_integer("010 apples") == 10);
  CHECK(leading_integer("none") == 0);
}

TEST_CASE("floats are read as Ruby reads them") {
  CHECK(ruby_float("1_0.5e1") == 105.0);
  CHECK(ruby_float("0x1p3") == 8.0);
  for (const char* text : {"", "1.", "1e", "1._5", "inf"}) CHECK_FALSE(ruby_float(text));
  CHECK(leading_float("1.5e") == 1.5);
  CHECK_FALSE(truncate_to_integer(0x1p63));
}

}  // namespace bunraku
