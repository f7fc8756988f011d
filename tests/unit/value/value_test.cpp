#include "value/value.h"

#include <doctest/doctest.h>

namespace bunraku {

TEST_CASE("a hash keeps its order as it grows and shrinks") {
  Hash hash;
  for (int i = 0; i < 100; ++i) hash.set(std::to_string(i), Value::integer(i));
  hash.set("7", Value::integer(-7));
  CHECK(hash.erase("0"));
  CHECK(hash.size() == 99);
  CHECK(hash.entry(6).value.as_integer() == -7);
  CHECK(hash.get("99").as_integer() == 99);
  CHECK_FALSE(hash.contains(Value::integer(99)));
}

TEST_CASE("every holder sees an overwritten container, and a fresh copy does not") {
  const Array holders(2, Value::strings({"b", "a"}));
  const Value copy = holders[0].fresh_copy();
  holders[0].overwrite(Value::strings({"a", "b"}));
  CHECK(holders[1].as_array()[0].as_string() == "a");
  CHECK(copy.as_array()[0].as_string() == "b");
}

TEST_CASE("a very deep value is refused by walks and can still be freed") {
  Value deep;
  for (int i = 0; i < 1000000; ++i) deep = Value::array({deep});
  CHECK_THROWS(flatten(deep));
}

}  // namespace bunraku
