#include "value/config_value.h"

#include "scratch_directory.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

ConfigValue config_of(std::string yaml) {
  const uint32_t file = add_source("config.yaml", std::move(yaml));
  KeyLocations locations;
  const Value document = parse_yaml_source(file, {.symbols = YamlOptions::Symbols::Marked, .locations = &locations});
  return {document, "the file", {"invalid", "unknown", "missing"}, {file, 0}, std::move(locations)};
}

template <class Read>
std::string config_error(const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    return fmt::format("{} at {}: {}", error.name(), error.location().line(), error.message());
  }
  return "accepted";
}

TEST_CASE("a configuration's errors have its names and the value's line") {
  const ConfigValue top = config_of("a: 1\nb:\n  c: [x]\n  d:\n  - y\n  - true\n");
  CHECK(config_error([&] { top["b"]["c"].string(); }) == "invalid at 3: 'c' must be a string");
  CHECK(config_error([&] { top["b"]["e"].boolean(); }) == "missing at 2: 'b' needs the key 'e'");
  CHECK(config_error([&] { top["b"].allow_only({"c"}); }) == "unknown at 4: 'b' cannot have the key 'd'");
  CHECK(config_error([&] { top["b"]["d"].list("an item")[1].string(); }) == "invalid at 6: an item must be a string");
  CHECK(config_error([&] { top["a"]["x"]; }) == "invalid at 1: 'a' must be a map");
  CHECK(config_error([&] { top["a"].integer(2, 3); }) == "invalid at 1: 'a' must be a number from 2 to 3");
  CHECK(config_error([&] { top["a"].choice({"x", "y", "z"}); }) == "invalid at 1: 'a' must be x, y or z");
}

TEST_CASE("a null in a configuration is present, and a symbol counts as its name") {
  const ConfigValue top = config_of("none:\nkey: first\n:key: second\n");
  CHECK(static_cast<bool>(top["none"]));
  CHECK(!top["none"]["below"]);
  CHECK(top["none"].string_or("default") == "default");
  CHECK(!top["absent"].flag());
  CHECK(top["key"].string() == "second");
}

TEST_CASE("each reader of strings keeps its own rule") {
  const ConfigValue top = config_of("nested: [a, [1]]\nempty: ''\nnul: \"a\\0\"\nnumber: 7\n");
  CHECK(top["nested"].flat_strings(true) == std::vector<std::string>{"a", "1"});
  CHECK(thrown_name([&] { top["nested"].flat_strings(); }) == "invalid");
  CHECK(thrown_name([&] { top["nested"].nonempty_strings(); }) == "invalid");
  CHECK(top["empty"].string().empty());
  CHECK(thrown_name([&] { top["empty"].nonempty_string(); }) == "invalid");
  CHECK(thrown_name([&] { top["nul"].scalar_string(); }) == "invalid");
  CHECK(top["number"].scalar_string() == "7");
}

TEST_CASE("data from elsewhere reads as empty where it is missing or of another kind") {
  const Value data = config_of("a: {b: word, n: 3}").value();
  CHECK(data.get("a").get("b").string_or() == "word");
  CHECK(data.get("a").get("n").integer_or() == 3);
  CHECK(data.get("a").get("b").get("c").is_undef());
  CHECK(data.get("a").string_or("other") == "other");
  CHECK(data.get("a").array_or_empty().empty());
  CHECK(data.get("x").hash_or_empty().empty());
}

}  // namespace
}  // namespace bunraku
