#include "catalog/wire.h"

#include <doctest/doctest.h>

#include "support/error.h"
#include "support/text.h"
#include "value/sensitive.h"

namespace bunraku {

TEST_CASE("a catalog survives the wire") {
  Catalog catalog{.name = "node", .environment = "production", .version = Value::integer(1)};
  const ResourceId main = catalog.add({.type = Symbol("Class"), .title = "main", .kind = ResourceKind::Class});
  const ResourceId file = catalog.add({.type = Symbol("File"), .title = "/a", .tags = {Symbol("file")}});
  catalog[file].set(Symbol("content"), Value::make<Sensitive>(Value::string("secret")));
  catalog.edges.push_back({main, file});

  const std::string json = catalog_to_json(catalog);
  CHECK(contains(json, R"("parameters":{"content":"secret"},"sensitive_parameters":["content"])"));
  CHECK(catalog_to_json(catalog_from_json(json, "test")) == json);
}

TEST_CASE("text that is not UTF-8 is refused by resource and parameter") {
  Catalog catalog;
  catalog[catalog.add({.type = Symbol("File"), .title = "/a"})].set(Symbol("content"), Value::string("caf\xE9"));
  CHECK_THROWS_WITH(catalog_to_json(catalog), "parameter 'content' of File[/a] holds text that is not UTF-8");
}

TEST_CASE("what is not a catalog is refused") {
  for (const char* json : {"[]", "{}", R"({"resources": [1]})", R"({"resources": [{"type": "File"}]})",
                           R"({"resources": [], "edges": [{"source": "A[b]", "target": "A[b]"}]})"}) {
    CHECK_THROWS_AS(catalog_from_json(json, "test"), Error);
  }
}

}  // namespace bunraku
