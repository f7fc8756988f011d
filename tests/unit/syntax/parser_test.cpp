#include "syntax/parser.h"

#include <doctest/doctest.h>

#include <random>

#include "support/error.h"
#include "support/text.h"

namespace bunraku::ast {
namespace {

Error refusal(const std::string& code, const ParseOptions& options = {}, const std::string& path = "a.pp") {
  try {
    parse_string(code, path, options);
  } catch (const Error& error) {
    return error;
  }
  return Error("none", "it parses");
}

const Node& first_statement(const Program& program) { return *program.body->as<Block>().statements[0]; }

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_CASE("a variable's name is split once, when it is parsed") {
  const Program program = parse_expression("[$::a::b::c, $12]");
  const Nodes items = program.body->as<ArrayLiteral>().items;
  const auto& qualified = items[0]->as<Variable>();
  CHECK(qualified.absolute);
  CHECK(qualified.class_part.str() == "a::b");
  CHECK(qualified.last_part.str() == "c");
  CHECK(qualified.match_index < 0);
  CHECK(items[1]->as<Variable>().match_index == 12);
}

TEST_CASE("the short form of an object type is written out") {
  const Program program = parse_string("type A::B = Parent { attributes => {} }");
  const auto& alias = program.definitions.at(0)->as<TypeAlias>();
  CHECK(alias.key.str() == "a::b");
  const auto& object = alias.type->as<Access>();
  CHECK(object.receiver->as<TypeReference>().name.str() == "Object");
  CHECK(object.keys[0]->as<HashLiteral>().entries.back().value->as<TypeReference>().name.str() == "Parent");
}

TEST_CASE("a template says whether it declares parameters") {
  CHECK(parse_epp_string("<% || %>").declares_parameters);
  CHECK_FALSE(parse_epp_string("text").declares_parameters);
  CHECK(parse_epp_string("<%- | $a, String $b = 'x' | -%>").parameters.size() == 2);
}

TEST_CASE("a byte order mark is skipped, and CRLF stays in a heredoc") {
  const Program program = parse_string("\xEF\xBB\xBF$a = @(E)\r\n  x\r\n  y\r\n  |- E\r\n");
  CHECK(first_statement(program).as<Assignment>().value->as<Literal>().value.as_string() == "x\r\ny");
  CHECK(first_statement(parse_epp_string("\xEF\xBB\xBFhi")).as<RenderText>().text.as_string() == "hi");
}

TEST_CASE("a no-break space is white space") { CHECK(refusal("$a\xC2\xA0=\xC2\xA0[1]").name() == "none"); }

TEST_CASE("invalid UTF-8 is refused with its line") {
  const Error error = refusal("notice(1)\n# caf\xE9\n");
  CHECK(error.name() == "not-utf8");
  CHECK(error.location().line() == 2);
}

TEST_CASE("a place in a heredoc counts its margin") {
  const Location place = refusal("$a = @(\"E\")\n    x\n    y ${1 2}\n    | E\n").location();
  CHECK(place.line() == 3);
  CHECK(place.column() == 11);
}

TEST_CASE("Puppet 3's syntax is refused with advice") {
  CHECK(contains(refusal("$a += [1]").render(), "$new = $old + [...]"));
  CHECK(contains(refusal("node a inherits b { }").render(), "include that class"));
}

TEST_CASE("a syntax error does not quote a string") {
  CHECK_FALSE(contains(refusal("f(1 'hunter2')").message(), "hunter2"));
}

TEST_CASE("further faults follow the first as notes") {
  const Error error = refusal("$1 = 1\n$a::b = 2\n");
  CHECK(error.location().line() == 1);
  REQUIRE(error.notes().size() == 1);
  CHECK(error.notes()[0].location.line() == 2);
}

TEST_CASE("a module's rules go by the path, and spare the main manifest") {
  ParseOptions options{.module_path = {"/modules"}};
  CHECK(refusal("class a::b { }", options, "/modules/a/manifests/b.pp").name() == "none");
  CHECK(refusal("class c { }", options, "/modules/a/manifests/init.pp").name() == "definition-in-wrong-file");
  CHECK(refusal("include a", options, "/modules/a/examples/init.pp").name() == "module-top-level-code");
  options.main_manifest = "/modules/a/examples/init.pp";
  CHECK(refusal("include a", options, "/modules/a/examples/init.pp").name() == "none");
}

TEST_CASE("nesting of any kind is an error before it is a crash") {
  constexpr size_t kDepth = 600'000;
  for (const char* opening : {"[", "(", "!", "@", "\"${", "if 1 { ", "$a = "}) {
    CAPTURE(opening);
    const Error error = refusal(repeated(opening, kDepth));
    CHECK(error.name() == "nested-too-deeply");
    CHECK(error.location().known());
  }
  CHECK(refusal(repeated("1+", kDepth) + "1").name() == "nested-too-deeply");
}

TEST_CASE("any soup of tokens parses, or is refused at a place in the text") {
  const auto pieces = split(
      "{ } ( ) [ ] , ; : . ? | ! * / - = => -> <| |> @ ' \" $ ${ \\\\ # :: <% %> <%= -%> <%# if else case class node "
      "type function a A $a 1 0x é @(E) @(\"E\"/) E \n \t",
      " ");
  std::mt19937 chance(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string code;
    for (size_t count = chance() % 10; count > 0; --count) code += pieces[chance() % pieces.size()];
    try {
      (round % 2 == 0 ? parse_string : parse_epp_string)(code, "", {});
    } catch (const Error& error) {
      CAPTURE(code);
      REQUIRE(error.location().known());
      REQUIRE(error.location().offset <= code.size());
    }
  }
}

}  // namespace
}  // namespace bunraku::ast
