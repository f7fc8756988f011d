#include "engine/files/mode.h"

#include <doctest/doctest.h>

#include "support/error.h"

namespace bunraku::engine {

TEST_CASE("modes are numeric or symbolic") {
  for (const char* text : {"644", "0644", "04755", "0", "u=rw,go=r", "+x", "o=", "a=r,a+X", "g=u-w"}) {
    CHECK(is_valid_mode(text));
  }
  for (const char* text : {"", "rwx", "999", "10644", "u", "u=rw,", "u=z", "0644\n"}) CHECK_FALSE(is_valid_mode(text));
}

TEST_CASE("a symbolic mode changes the current one") {
  CHECK(apply_mode("u+x,g+w", 0644, false) == 0764);
  CHECK(apply_mode("g=u-w", 0700, false) == 0750);
  CHECK(apply_mode("ug+s,o+t", 0644, false) == 07644);
  CHECK(apply_mode("u=rw", 04755, false) == 04655);
  CHECK(apply_mode("a+X", 0644, false) == 0644);
  CHECK(apply_mode("a+X", 0744, false) == 0755);
  CHECK_THROWS_AS(apply_mode("a=rX", 0644, false), Error);
}

TEST_CASE("whoever may read a directory may search it, if the mode is numeric") {
  CHECK(apply_mode("640", 0, true) == 0750);
  CHECK(apply_mode("u=rw,go=", 0755, true) == 0600);
}

}  // namespace bunraku::engine
