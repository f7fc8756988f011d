#include "compiler/tag_set.h"

#include <doctest/doctest.h>

#include <string>

namespace bunraku {

TEST_CASE("tags keep their order and come once, however many there are") {
  TagSet tags;
  std::vector<Symbol> expected;
  for (int number = 0; number < 300; ++number) {
    const Symbol tag("t" + std::to_string(number));
    CHECK_FALSE(tags.contains(tag));
    TagSet more = tags;
    more.add("T" + std::to_string(number));
    tags.merge(more);
    expected.push_back(tag);
    CHECK(tags.contains(tag));
    CHECK(tags.contains(expected.front()));
    REQUIRE((tags.list() == expected));
  }
}

}  // namespace bunraku
