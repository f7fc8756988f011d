#include <bit>
#include <cmath>
#include <random>

#include "scratch_directory.h"
#include "value/display.h"
#include "value/hocon.h"
#include "value/json.h"
#include "value/key_locations.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

/// Makes plain data out of the pieces that each format is most likely to misread.
class RandomData {
 public:
  explicit RandomData(unsigned seed) : random_(seed) {}

  Value value(int depth) {
    switch (below(depth > 0 ? 8 : 6)) {
      case 0: return below(2) == 0 ? Value() : Value::boolean(below(2) == 0);
      case 1: return Value::integer(static_cast<int64_t>(random_()) >> below(64));
      case 2: return number();
      case 6: {
        Array items(below(4));
        for (Value& item : items) item = value(depth - 1);
        return Value::array(std::move(items));
      }
      case 7: {
        Hash entries;
        for (size_t count = below(4); count > 0; --count) entries.set(text(), value(depth - 1));
        return Value::hash(std::move(entries));
      }
      default: return text();
    }
  }

  /// A hash of mostly plain words and phrases, some near the lengths at which libyaml folds a line or marks a key.
  Value record(int depth) {
    Hash entries;
    for (size_t count = 1 + below(6); count > 0; --count) {
      const Value key = below(8) == 0 ? text() : phrase();
      switch (below(depth > 0 ? 5 : 4)) {
        case 0: entries.set(key, value(1)); break;
        case 1: entries.set(key, Value::array({phrase(), phrase()})); break;
        case 4: entries.set(key, record(depth - 1)); break;
        default: entries.set(key, phrase());
      }
    }
    return Value::hash(std::move(entries));
  }

 private:
  Value phrase() {
    std::string out;
    for (size_t count = below(3); count > 0; --count) {
      out += std::string(below(4) == 0 ? below(130) : below(3), 'w');
      out += static_cast<char>(below(3) == 0 ? ' ' : ' ' + below(95));
    }
    return Value::string(out + std::string(below(2), 'z'));
  }

  size_t below(size_t limit) { return random_() % limit; }

  Value number() {
    const auto any = std::bit_cast<double>(random_());
    return Value::floating(std::isfinite(any) && below(2) == 0 ? any : static_cast<double>(below(2000)) / 8 - 100);
  }

  Value text() {
    static constexpr std::string_view kPieces[] = {
        "0", "1", "7",  "9",  "59", ".",  ",", "_",    ":",   "-",   "+",  "e",    "x",          "b",
        "~", " ", "\n", "\t", "\r", "\"", "'", "\\",   "#",   "&",   "*",  "<<",   "2031-04-05", "é",
        "[", "{", "%",  "!",  "|",  "?",  "y", "null", "oFf", "inf", "😀", "\x01", "---",        "some more words "};
    std::string out;
    for (size_t count = below(10) == 0 ? 40 : below(5); count > 0; --count) out += kPieces[below(std::size(kPieces))];
    return Value::string(out);
  }

  std::mt19937_64 random_;
};

std::string yaml_as_ruby(std::string_view text, const YamlOptions& options = {}) {
  return ruby_inspect(parse_yaml(text, "", options));
}

Error failure_of(FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return {"none", "nothing was thrown"};
}

}  // namespace

TEST_CASE("values come back from JSON and YAML as they went in, keys in order") {
  for (unsigned seed = 1; seed <= 2000; ++seed) {
    const Value value = RandomData(seed).value(4);
    const std::string expected = ruby_inspect(value);
    CAPTURE(seed);
    REQUIRE(ruby_inspect(parse_json(to_json(value))) == expected);
    REQUIRE(ruby_inspect(parse_json(to_pretty_json(value))) == expected);
    REQUIRE(yaml_as_ruby(to_yaml(value)) == expected);
  }
}

TEST_CASE("entries that bypass libyaml are written as it would write them") {
  for (unsigned seed = 1; seed <= 4000; ++seed) {
    RandomData random(seed);
    const Value record = random.record(3);
    // Within an array all is left to libyaml, at the same indentation as under a key.
    std::string expected = to_yaml(Value::array({record}));
    expected.replace(0, std::string_view("---\n- ").size(), "---\nk:\n  ");
    CAPTURE(seed);
    REQUIRE(to_yaml(Value::hash(Hash().set("k", record))) == expected);
  }
}

TEST_CASE("a damaged document gives a value or an Error") {
  for (unsigned seed = 1; seed <= 1000; ++seed) {
    const Value value = Value::hash(Hash().set("k", RandomData(seed).value(3)));
    std::mt19937 random(seed);
    for (std::string text : {to_yaml(value), to_pretty_json(value)}) {
      text[random() % text.size()] = "{}[]\"\\:,$*&\n\xFF"[random() % 14];
      text.resize(text.size() - random() % 3);
      const uint32_t file = add_source("damaged", text);
      CAPTURE(seed);
      CHECK_NOTHROW(failure_of([&] { parse_yaml_source(file); }).render());
      CHECK_NOTHROW(failure_of([&] { parse_json_source(file); }).render());
      CHECK_NOTHROW(failure_of([&] { parse_hocon_source(file); }).render());
    }
  }
}

TEST_CASE("JSON is written as Ruby writes it") {
  const Value value = parse_json(R"({"a": [1e20, 1.0, "\u001f\u007f/é"], "b": [], "c": {}})");
  CHECK(to_json(value) == "{\"a\":[1.0e+20,1.0,\"\\u001f\x7f/é\"],\"b\":[],\"c\":{}}");
  CHECK(to_pretty_json(parse_json(R"({"a": [1], "b": [], "c": {}})")) ==
        "{\n  \"a\": [\n    1\n  ],\n  \"b\": [\n\n  ],\n  \"c\": {\n  }\n}");
  CHECK(thrown_name([] { to_json(Value::string("\xFF")); }) == "json-unwritable");
  CHECK(thrown_name([] { to_json(Value::floating(NAN)); }) == "json-unwritable");
}

TEST_CASE("a fault names its line and does not quote the text") {
  const Error json = failure_of([] { parse_json("{\n\"password\": hunter2}", "a.json"); });
  CHECK(json.location().path() == "a.json");
  CHECK(json.location().line() == 2);
  CHECK(json.render().find("hunter2") == std::string::npos);

  const Error date = failure_of([] { parse_yaml("é: fine\r\nexpires: 2031-04-05\r\n", "a.yaml"); });
  CHECK(date.name() == "yaml-date");
  CHECK(date.location().line() == 2);
  CHECK(date.message().find("quotes") != std::string::npos);
  CHECK(failure_of([] { parse_yaml("a: 1\nb: caf\xE9\n"); }).location().line() == 2);
}

TEST_CASE("nesting and expansion are limited") {
  CHECK(thrown_name([] { parse_json(std::string(100, '[') + std::string(100, ']')); }).empty());
  CHECK(thrown_name([] { parse_json(std::string(101, '[') + std::string(101, ']')); }) == "json-syntax");
  CHECK(thrown_name([] { parse_yaml(std::string(2000, '[') + std::string(2000, ']')); }) == "yaml-too-deep");
  CHECK(thrown_name([] { parse_yaml("&a [*a]"); }) == "yaml-unknown-alias");

  std::string yaml = "k0: &k0 [x]\n";
  std::string hocon = "k0 = \"" + std::string(32000, 'x') + "\"\n";
  for (int n = 1; n < 40; ++n) {
    yaml += fmt::format("k{0}: &k{0} [*k{1}, *k{1}]\n", n, n - 1);
    hocon += fmt::format("k{0} = [${{k{1}}}, ${{k{1}}}]\n", n, n - 1);
  }
  CHECK(thrown_name([&] { parse_yaml(yaml); }) == "yaml-alias-expansion");
  CHECK(thrown_name([&] { parse_hocon_source(add_source("a.conf", hocon)); }) == "hocon-expansion");
}

TEST_CASE("a byte order mark loses no key") {
  CHECK(yaml_as_ruby("\xEF\xBB\xBF"
                     "a: 1\r\nb: 2") == R"({"a"=>1, "b"=>2})");
  CHECK(parse_json("\xEF\xBB\xBF[1]").as_array().size() == 1);
}

TEST_CASE("HOCON includes files, and only so many") {
  const ScratchDirectory directory;
  const auto read = [&](std::string_view text) { return read_hocon_file(directory.put("main.conf", text)); };
  directory.put("part.conf", "\xEF\xBB\xBFlist += 2\r\nname = ${name}x");
  CHECK(display(read("list = [1], name = n\ninclude \"part\"")) == "{list => [1, 2], name => nx}");
  CHECK(display(read("include = 1, included = 2")) == "{include => 1, included => 2}");

  directory.put("a.conf", "include \"b.conf\"");
  directory.put("b.conf", "include \"a.conf\"");
  CHECK(thrown_name([&] { read("include \"a.conf\""); }) == "hocon-include-cycle");
  directory.put("deeper.conf", "include \"./deeper.conf\"");
  CHECK(thrown_name([&] { read("include \"deeper.conf\""); }) == "hocon-include-limit");
  for (int n = 0; n < 12; ++n)
    directory.put(fmt::format("{}.conf", n), fmt::format("include \"{0}.conf\"\ninclude \"{0}.conf\"", n + 1));
  CHECK(thrown_name([&] { read("include \"0.conf\""); }) == "hocon-include-limit");

  directory.put("directory.conf/file");
  for (const char* what : {R"("directory.conf")", R"x(url("file:///a"))x", R"("file:///a")", R"x(classpath("a"))x"})
    CHECK(thrown_name([&] { read(fmt::format("include {}", what)); }) == "hocon-include");
}

TEST_CASE("HOCON takes a no-break space for a blank") {
  CHECK(parse_hocon_source(add_source("a.conf", "k =\u00A0v\u00A0\r\n")).as_hash().get("k") == "v");
}

TEST_CASE("an integer beyond 64 bits keeps its digits") {
  CHECK(parse_json("18446744073709551616") == "18446744073709551616");
  CHECK(parse_yaml("0x10000000000000000") == "18446744073709551616");
}

TEST_CASE("the locations of keys count bytes, and follow merges and repeats") {
  KeyLocations locations;
  const Value yaml = parse_yaml_source(add_source("a.yaml", "é: &b {ü: 1, x: 2}\nc: 1\nd:\n  <<: *b\nc: 2\n"),
                                       {.locations = &locations});
  CHECK(locations.of_key(yaml, "c").line() == 5);
  CHECK(locations.of_key(yaml.as_hash().get("d"), "x").describe() == "(file: a.yaml, line: 1, column: 14)");
  CHECK_FALSE(locations.of_key(yaml, "absent").known());

  const Value json =
      parse_json_source(add_source("a.json", "{\"a\": {\"b\": 1},\n \"c\": 2}"), {.locations = &locations});
  CHECK(locations.of_key(json, "c").describe() == "(file: a.json, line: 2, column: 2)");
}

TEST_CASE("Ruby's objects are written on request, and read on request") {
  const Value facts = Value::hash(Hash().set("kind", Value::make<YamlSymbol>("file")));
  const std::string text = to_yaml(yaml_tagged("!ruby/object:Puppet::Node::Facts", facts));
  CHECK(text == "--- !ruby/object:Puppet::Node::Facts\nkind: :file\n");
  CHECK(thrown_name([&] { parse_yaml(text); }) == "yaml-ruby-object");
  CHECK(yaml_as_ruby(text + "at: 2031-04-05 06:07:08 Z", {.ruby_objects = true}) ==
        R"({"kind"=>"file", "at"=>"2031-04-05 06:07:08 Z"})");
  CHECK(parse_yaml(to_yaml(Value::string("\xFF"))) == "\xFF");
}

TEST_CASE("other rules may read scalars and merge keys their own way") {
  const YamlRules all_text{[](const YamlScalar& scalar, const YamlOptions&) { return Value::string(scalar.text); },
                           false};
  constexpr std::string_view kText = "{port: 8443, <<: {port: 80, tls: no}}";
  CHECK(yaml_as_ruby(kText) == R"({"port"=>80, "tls"=>false})");
  CHECK(yaml_as_ruby(kText, {.rules = &all_text}) == R"({"port"=>"8443", "tls"=>"no"})");
}

TEST_CASE("YAML after an indented first key is not lost in silence") {
  CHECK_THROWS_AS(parse_yaml(" a: 1\nb: 2\n", "data.yaml"), Error);
  CHECK(parse_yaml(" a: 1\n b: 2\n---\nc: 3\n", "data.yaml").as_hash().size() == 2);
}

}  // namespace bunraku
