#include "support/regex.h"

#include <doctest/doctest.h>

#include "support/error.h"

namespace bunraku {

TEST_CASE("a match gives its groups by number and by name") {
  const auto match = Regex::get("(?<key>\\w+)=(?:(?<value>\\d+)|(?<value>x))?(?<rest>;)?").search("é a=1");
  REQUIRE(match);
  CHECK(match->before() == "é ");
  CHECK(match->group(1) == "a");
  CHECK(match->named("value") == "1");
  CHECK_FALSE(match->named("rest"));
  CHECK_FALSE(match->named("unknown"));
  CHECK_FALSE(match->group(9));
}

TEST_CASE("escaped text matches itself, even in extended mode") {
  std::string text = "é";
  for (char c = 1; c < 127; ++c) text += c;
  CHECK(Regex::get("\\A" + Regex::escape(text) + "\\z", Regex::kExtended).matches(text));
}

TEST_CASE("a faulty pattern or text is an error every time") {
  CHECK_THROWS_AS(Regex::get("("), Error);
  CHECK_THROWS_AS(Regex::get("("), Error);
  CHECK_THROWS_AS(Regex::get("a").matches("a\xff"), Error);
}

TEST_CASE("endless backtracking is an error, and a long text is not") {
  CHECK_THROWS_WITH(Regex::get("\\A(a+)+\\z").matches(std::string(60, 'a') + "!"), doctest::Contains("gave up"));
  CHECK(Regex::get("\\Ab.*b").matches("bb" + std::string(1'000'000, 'a')));
}

}  // namespace bunraku
