// Laws of the type system, on random types and values. Types are written as text, so these tests need the parser.

#include <doctest/doctest.h>

#include <random>

#include "support/error.h"
#include "support/text.h"
#include "syntax/type_expression.h"
#include "value/binary.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/json.h"
#include "value/object.h"
#include "value/regexp.h"
#include "value/rich_data.h"
#include "value/semver.h"
#include "value/sensitive.h"
#include "value/time.h"
#include "value/uri.h"

namespace bunraku {
namespace {

class TypeSampler {
 public:
  explicit TypeSampler(unsigned seed) : random_(seed) {}

  /// Only types for which Puppet's own rules are sound.
  std::string type_text(int depth) {
    const std::vector<std::string> leaves{"Any",           "Undef",         "Data",       "Scalar",       "Numeric",
                                          "Integer",       "Integer[0, 1]", "Integer[1]", "Float",        "Boolean",
                                          "Boolean[true]", "String",        "String[1]",  "String[0, 1]", "Enum[a]",
                                          "Enum[a, bb]",   "Pattern[/a/]",  "Timespan"};
    if (depth == 0) return leaves[below(leaves.size())];
    std::string first = type_text(depth - 1);
    const std::string second = type_text(depth - 1);
    switch (below(7)) {
      case 0: return "Array[" + first + "]";
      case 1: return "Array[" + first + ", 1, 2]";
      case 2: return "Hash[String, " + first + "]";
      case 3: return "Tuple[" + first + ", " + second + "]";
      case 4: return "Variant[" + first + ", " + second + "]";
      case 5: return "Optional[" + first + "]";
      default: return first;
    }
  }

  TypeRef type() { return parse_type(type_text(static_cast<int>(below(3)))); }

  Value value(int depth) {
    switch (depth == 0 ? 0 : below(7)) {
      case 1:
      case 2: return Value::array(values(depth - 1));
      case 3:
      case 4: return hash(depth - 1);
      case 5: return Value::make<Sensitive>(value(depth - 1));
      case 6: return types::deferred().instantiate(Array{Value::string("f"), Value::array(values(depth - 1))});
      default: return below(3) == 0 ? rich() : scalar();
    }
  }

  Nanoseconds moment() { return Nanoseconds{static_cast<int64_t>(random_() >> 1) - (int64_t{1} << 62)} * 10; }

 private:
  size_t below(size_t bound) { return random_() % bound; }

  Value scalar() {
    const Array all{{},
                    Value::boolean(true),
                    Value::integer(0),
                    Value::integer(2),
                    Value::floating(1.5),
                    Value::string(""),
                    Value::string("a"),
                    Value::string("bb"),
                    Value::string("__ptype")};
    return all[below(all.size())];
  }

  Value rich() {
    switch (below(9)) {
      case 0: return Value::default_value();
      case 1: return Value::make<Regexp>("a/\\d");
      case 2: return Value::make<Binary>(std::string(below(4), static_cast<char>(below(256))));
      case 3: return Value::make<Timespan>(moment() / kNanosecondsPerSecond * kNanosecondsPerSecond);
      case 4: return Value::make<Timestamp>(moment());
      case 5: return SemVer::parse("1.2.3-a.1+b");
      case 6: return SemVerRange::parse("1.x || >=3.1.0");
      case 7: return Uri::parse("https://u@h:8/p?q#f");
      default: return writable_type();
    }
  }

  /// Data refers to itself and so has no form as rich data, and that form has no place for `Boolean[true]`.
  Value writable_type() {
    const std::string text = type_text(2);
    return parse_type(!contains(text, "Data") && !contains(text, "[true]")
                          ? text
                          : "Struct[{a => Callable[0, 0], Optional[b] => String}]");
  }

  Array values(int depth) {
    Array all(below(3));
    for (Value& one : all) one = value(depth);
    return all;
  }

  Value hash(int depth) {
    Hash entries;
    for (const Value& one : values(depth)) entries.set(scalar(), one);
    return Value::hash(std::move(entries));
  }

  std::mt19937_64 random_;
};

}  // namespace

TEST_CASE("assignability is reflexive and transitive, and agrees with the instances") {
  TypeSampler sampler(1);
  std::vector<TypeRef> all(70);
  for (TypeRef& type : all) type = sampler.type();
  Array values(150);
  for (Value& value : values) value = sampler.value(2);

  size_t related = 0;
  for (const TypeRef& wide : all) {
    REQUIRE(wide->assignable(*wide));
    for (const TypeRef& narrow : all) {
      if (!wide->assignable(*narrow)) continue;
      ++related;
      INFO(wide->to_source(), " >= ", narrow->to_source());
      for (const TypeRef& narrower : all) REQUIRE((!narrow->assignable(*narrower) || wide->assignable(*narrower)));
      for (const Value& value : values) REQUIRE((!narrow->instance(value) || wide->instance(value)));
    }
  }
  CHECK(related > 3 * all.size());
}

TEST_CASE("a type reads back from its text") {
  TypeSampler sampler(2);
  for (int i = 0; i < 300; ++i) {
    const TypeRef type = sampler.type();
    const TypeRef again = parse_type(type->to_source());
    INFO(type->to_source());
    REQUIRE(again->equals(*type));
    REQUIRE(again->hash_code() == type->hash_code());
  }
}

TEST_CASE("every mismatch has a description, and a match has none") {
  TypeSampler sampler(3);
  for (int i = 0; i < 2000; ++i) {
    const TypeRef type = sampler.type();
    const Value value = sampler.value(2);
    INFO(type->to_source(), " and ", display(value));
    REQUIRE(describe_mismatch(*type, value).empty() == type->instance(value));
  }
}

TEST_CASE("a value survives rich data and JSON") {
  TypeSampler sampler(4);
  for (int i = 0; i < 2000; ++i) {
    const Value value = sampler.value(3);
    const std::string json = to_json(to_rich_data(value));
    INFO(json);
    REQUIRE(from_rich_data(parse_json(json)) == value);
  }
}

TEST_CASE("plain data is not copied on its way to or from rich data") {
  const Value data = parse_json(R"({"a": [1, {"b": null}], "c": "d"})");
  CHECK(to_rich_data(data).identity() == data.identity());
  CHECK(from_rich_data(data).identity() == data.identity());
}

TEST_CASE("malformed rich data is an error") {
  for (const char* json :
       {R"({"__ptype": "Nowhere", "a": 1})", R"({"__ptype": "Hash", "__pvalue": [1]})",
        R"({"__ptype": "Binary", "__pvalue": 1})", R"({"__ptype": "Deferred"})", R"({"__ptype": {"a": 1}})",
        R"({"__ptype": "Pcore::IntegerType", "from": "a"})", R"({"__ptype": "Pcore::StructType", "elements": [1]})",
        R"({"__ptype": "Pcore::TypeAliasType"})"}) {
    INFO(json);
    CHECK_THROWS_AS(from_rich_data(parse_json(json)), Error);
  }
}

TEST_CASE("a mismatch names the place and hides secrets") {
  const TypeRef type = parse_type("Struct[{users => Array[Struct[{name => String[3], key => Sensitive[Integer]}]]}]");
  const Value secret = Value::make<Sensitive>(Value::string("hunter2"));
  const Value user = Value::hash(Hash().set("name", Value::string("pw")).set("key", secret));
  CHECK(describe_mismatch(*type, Value::hash(Hash().set("users", Value::array({user})))) ==
        "entry 'users' index 0 entry 'name' expects a String[3] value, got a String of length 2; "
        "entry 'users' index 0 entry 'key' expects a Sensitive[Integer] value, got Sensitive[String]");
}

TEST_CASE("checking a very deep value is an error and not a crash") {
  Value deep;
  for (int i = 0; i < 200000; ++i) deep = Value::array({deep});
  CHECK_THROWS_AS(types::data()->instance(deep), Error);
  CHECK_THROWS_AS(infer_detailed(deep), Error);
  CHECK_THROWS_AS(format_value(deep), Error);
  CHECK_THROWS_AS(to_rich_data(deep), Error);
}

}  // namespace bunraku
