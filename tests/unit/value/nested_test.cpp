#include "value/nested.h"

#include <doctest/doctest.h>

#include <limits>

#include "support/ranges.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku {

TEST_CASE("a walk reaches every leaf in order, with or without the keys") {
  const Value data = parse_json(R"({"a": ["b", 1, {"c": null}], "d": []})");
  std::string seen;
  const auto note = [&](const Value& leaf) { seen += ruby_inspect(leaf); };
  each_leaf(data, note);
  CHECK(seen == R"("a""b"1"c"nil"d")");
  seen.clear();
  each_leaf(data, note, HashKeys::Skipped);
  CHECK(seen == R"("b"1nil)");

  const auto mark = [](const Value& string) { return Value::string(std::string(string.as_string()) + "!"); };
  CHECK(to_json(map_strings(data, mark)) == R"({"a!":["b!",1,{"c!":null}],"d!":[]})");
  CHECK(to_json(map_strings(data, mark, HashKeys::Skipped)) == R"({"a":["b!",1,{"c":null}],"d":[]})");
}

TEST_CASE("a range is searched, and mapped by a function or a member") {
  struct Node {
    std::string name;
    int64_t size;
  };
  const std::vector<Node> nodes{{"a", 1}, {"b", 2}, {"c", 2}};
  CHECK(find_where(nodes, [](const Node& node) { return node.size == 2; }) == &nodes[1]);
  CHECK(find_where(nodes, [](const Node& node) { return node.size == 3; }) == nullptr);
  CHECK(strings_of(nodes, &Node::name) == std::vector<std::string>{"a", "b", "c"});
  CHECK(to_json(array_from(nodes, [](const Node& node) { return Value::integer(node.size); })) == "[1,2,2]");
}

TEST_CASE("lossy JSON holds any bytes and numbers, and PSON gives its bytes back") {
  const Value odd =
      Value::array({Value::string("é\xE2\x82!"), Value::floating(std::numeric_limits<double>::infinity())});
  CHECK(to_lossy_json(Value::hash(Hash().set("\xFF", odd))) == "{\"\uFFFD\":[\"é\uFFFD\uFFFD!\",\"Infinity\"]}");
  CHECK(parse_json_or_pson("{\"k\":\"é\xFF\"}", "").as_hash().get("k").as_string() == "é\xFF");
}

}  // namespace bunraku
