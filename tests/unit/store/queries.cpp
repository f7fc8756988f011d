#include <doctest/doctest.h>

#include "environment/settings.h"
#include "http/url.h"
#include "scratch_directory.h"
#include "store/query/jsonb.h"
#include "store/query/routes.h"
#include "store/query/syntax.h"
#include "store/query/translation.h"
#include "store/store.h"
#include "support/text.h"
#include "value/json.h"

// What queries answer is tested against PuppetDB's recorded answers, in tests/scripts/query.
namespace bunraku {
namespace {

std::string query_error(std::string_view text) {
  try {
    pql::translate(pql::parse(text), Database::Dialect::Sqlite);
  } catch (const Error& error) {
    return error.render();
  }
  return "no error";
}

std::string repeated_text(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

struct RoutedStore {
  ScratchDirectory directory;
  Store store{directory.path() + "/store.db", StoreAccess::Write};

  RoutedStore() {
    for (const char* node : {"a", "b", "c"}) store.put_facts({.node = node, .facts = Value::hash()}, Sender::Node);
  }
  QueryReply get(const QueryFields& fields) {
    return answer_query_request(store, {.method = "GET", .path = "/pdb/query/v4", .fields = encode_fields(fields)});
  }
  QueryReply post(std::string_view body) {
    return answer_query_request(store, {.method = "POST", .path = "/pdb/query/v4", .body = body});
  }
};

TEST_CASE("an error in a query is shown at its position") {
  CHECK(query_error("nodes {\n\tcertname = \"é\" && x\n}") ==
        "expected 'and', 'or' or '}' but found '&'\n"
        "  at line 2, column 17 of the query:\n"
        "     certname = \"é\" && x\n"
        "                    ^\n"
        "  write 'and'");
  CHECK(query_error("nodes { certname in [" + repeated_text("'é', ", 1000) + "] }").size() < 300);
}

TEST_CASE("what a query cannot have is refused by name") {
  const std::pair<std::string_view, std::string_view> faults[] = {
      {"event_counts {}", "ask /pdb/query/v4/event-counts"},
      {"nodes { packages { version = '1' } }", "a subquery of packages within nodes needs 'in'"},
      {"node {}", "did you mean 'nodes'"},
      {"reports[to_string(start_time, 'DDth')] {}", "does not support the format at 'th'"},
      {"reports[median(report_format)] {}", "the function 'median' is not supported"},
      {"inventory[facts.match(\"a\")] {}", "match() is only for a test"},
      {"facts { name ~> ['a'] }", "'name' is not a path"},
      {R"( ["=", "certname", "a"])", R"(must start with "from")"},
      {R"(["from", "nodes", ["!=", "certname", "a"]])", R"('!=' is not an operator that can stand here
  in ["!=","certname","a"])"},
      {R"(["from", "nodes", ["~", "certname", "\d"]])", "double the backslash"},
      {"nodes { facts.kernel = 'Linux' }", "nodes { inventory { facts.kernel ... } }"},
      {"nodes { certname ~ \"\\d\" }", "use single quotes"},
      {"nodes { certname ~ '(' }", "this regular expression is not valid: end pattern"},
      {"nodes { certname ~ '\\p{L}' }", "the escape '\\p' is not supported"},
      {"nodes { not certname = 'a' }", "write '!' for 'not'"},
      {"nodes { certname = 'a\\", "this quote is never closed"},
      {"nodes { certname = '\xff' }", "not UTF-8"},
      {"nodes { expired > 'soon' }", "'expired' is compared with a time"},
      {"nodes[certname, count()] {}", "'certname' must be in 'group by'"},
      {"nodes { certname in resources[line] {} }", "'certname' cannot be compared with 'line'"},
      {"", "expected an entity"},
  };
  for (const auto& fault : faults) {
    const std::string said = query_error(fault.first);
    CHECK_MESSAGE(contains(said, fault.second), said);
  }
}

TEST_CASE("a query past a limit is refused") {
  for (const std::string_view opening : {"(", "!", "nodes{", "certname in nodes[certname]{"}) {
    CHECK(contains(query_error("nodes {" + repeated_text(opening, 10'000)), "nested more than 20 deep"));
  }
  CHECK(contains(query_error("facts { value = " + repeated_text("[", 10'000)), "nested more than 20 deep"));
  CHECK(contains(query_error("inventory { facts" + repeated_text(".a", 21)), "more than 20 steps"));
  CHECK(contains(query_error("inventory { facts.a" + repeated_text("[0]", 20)), "more than 20 steps"));
  CHECK(contains(query_error("nodes {" + repeated_text("expired is null or ", 1001)), "more than 1000 conditions"));
  CHECK(contains(query_error(std::string(pql::kMostBytes + 1, ' ')), "longer than 1048576 bytes"));

  const auto ast_error = [](std::string_view opening, size_t times, std::string_view closing) {
    return query_error(R"(["from", "nodes", )" + repeated_text(opening, times) + R"(["null?", "expired", true])" +
                       repeated_text(closing, times) + "]");
  };
  for (const std::string_view opening : {R"(["not", )", R"(["subquery", "nodes", )"}) {
    CHECK(ast_error(opening, 20, "]") == "no error");
    CHECK(contains(ast_error(opening, 21, "]"), "nested more than 20 deep"));
    CHECK(contains(ast_error(opening, 10'000, "]"), "not JSON"));
  }
  CHECK(ast_error(R"(["and", )", 900, R"(, ["=", "certname", "a"]])") == "no error");
  CHECK(
      contains(ast_error(R"(["or", )", 600, R"(, ["=", "certname", "a"], ["=", "certname", "b"]])"), "more than 1000"));
  CHECK(contains(query_error("[" + std::string(pql::kMostBytes, ' ')), "longer than 1048576 bytes"));
}

TEST_CASE("every beginning of a query is refused, and none crashes") {
  const std::string_view whole =
      R"(inventory[facts."a.b"[0], count()] { !(facts.x >= -1.5e+3 or trusted.y in [true, ["é\n"]]) and )"
      R"([certname] in resources[certname] { tag !~ '[^\w]{2}' } group by facts."a.b"[0] order by count desc limit 1 })";
  CHECK(query_error(whole) == "no error");
  for (size_t size = 0; size < whole.size(); ++size) CHECK(query_error(whole.substr(0, size)) != "no error");
}

TEST_CASE("nothing that a user wrote becomes SQL") {
  for (const Database::Dialect dialect : {Database::Dialect::Sqlite, Database::Dialect::Postgresql}) {
    const pql::Statement statement = pql::translate(
        pql::parse(
            R"(resources[parameters.MINE."MINE'"[777]] { title = "MINE" and title ~ "MINE" and title in ["MINE"] and )"
            R"(tag = "MINE" and line > 777 and nodes { inventory { facts.MINE.MINE < "MINE" } } limit 777 offset 777 })"),
        dialect);
    CHECK_FALSE(contains(ascii_lower(statement.sql), "mine"));
    CHECK_FALSE(contains(statement.sql, "777"));
  }
}

TEST_CASE("a tree that is printed means the same when it is parsed again") {
  const std::string recorded = read_file(data_path("tests/scripts/query/queries.pql"));
  size_t compared = 0;
  for (const std::string_view text : split(recorded, "\n")) {
    if (text.starts_with('[') || query_error(text) != "no error") continue;
    const std::string printed = pql::to_pql(pql::parse(text));
    CAPTURE(printed);
    const pql::Statement before = pql::translate(pql::parse(text), Database::Dialect::Postgresql);
    const pql::Statement after = pql::translate(pql::parse(printed), Database::Dialect::Postgresql);
    CHECK((before.sql == after.sql && before.parameters == after.parameters));
    ++compared;
  }
  CHECK(compared > 400);
}

TEST_CASE("a string in a tree is printed escaped") {
  CHECK(pql::to_pql(pql::make_query("nodes", {"certname"}, {pql::field_is("certname", "a\" or \\")})) ==
        R"(nodes[certname] { (certname = "a\" or \\") })");
}

TEST_CASE_FIXTURE(RoutedStore, "the route takes a query by GET or POST") {
  const QueryReply reply = get({{"query", "nodes[certname] { certname ~ 'a|b' }"}});
  CHECK(reply.status == 200);
  CHECK(reply.content_type == "application/json; charset=utf-8");
  CHECK(reply.body == R"([{"certname":"a"},{"certname":"b"}])");
  CHECK(post(R"({"query": "nodes[count()] {}", "pretty": true})").body == "[\n  {\n    \"count\": 3\n  }\n]");
}

TEST_CASE_FIXTURE(RoutedStore, "the route's paging replaces the query's, clause by clause") {
  CHECK(get({{"query", "nodes[certname] { order by certname desc offset 1 limit 3 }"}, {"limit", "1"}}).body ==
        R"([{"certname":"b"}])");
  const QueryReply reply = post(R"({"query": "nodes[certname]{certname!='b' limit 1}", "include_total": true,
                                    "order_by": [{"field": "certname", "order": "DESC"}]})");
  CHECK(reply.body == R"([{"certname":"c"}])");
  CHECK(reply.headers == QueryFields{{"X-Records", "2"}});
  CHECK(get({{"query", "facts[name] { group by name }"}, {"offset", "5"}, {"include_total", "true"}}).headers ==
        QueryFields{{"X-Records", "1"}});
}

TEST_CASE_FIXTURE(RoutedStore, "a large answer comes in parts, and an error after the first is thrown") {
  Hash facts;
  for (int i = 0; i < 300; ++i) facts.set(std::to_string(i), Value::string(std::string(3000, 'x')));
  store.put_facts({.node = "large", .facts = Value::hash(facts)}, Sender::Node);
  std::vector<QueryReply> parts;
  QueryRequest request{.method = "GET", .path = "/pdb/query/v4/facts", .fields = "include_total=true"};
  const QueryReply whole = answer_query_request(store, request);
  request.drain = [&](QueryReply& so_far) {
    parts.push_back(so_far);
    so_far.body.clear();
  };
  const QueryReply rest = answer_query_request(store, request);
  REQUIRE(parts.size() == 3);
  CHECK(parts[0].headers == QueryFields{{"X-Records", "304"}});
  CHECK(parts[0].body + parts[1].body + parts[2].body + rest.body == whole.body);

  request.drain = [](QueryReply&) { throw Error("client-gone", "the client has gone"); };
  CHECK_THROWS_AS(answer_query_request(store, request), Error);
  CHECK(get({{"query", "nodes[count()] {}"}}).body == R"([{"count":4}])");
}

TEST_CASE("stored JSON is copied with its keys in the order in which it is read") {
  for (const std::string_view json : {R"({"aa":[{"ccc":1,"d":{}},[],"],"],"b":{"\"\"":null,"abc":-1.5,"é":"\\"}})",
                                      R"({"b": [1, {"a": true}], "\n": "a, b", "aa": {}})", R"("{")", "[]", "7"}) {
    std::string copy = "x";
    pql::append_jsonb(copy, json);
    CHECK(copy == "x" + to_json(pql::read_jsonb(json)));
  }
}

TEST_CASE_FIXTURE(RoutedStore, "the route refuses the rest by name") {
  CHECK(contains(post("query=nodes%7B%7D").body, "send a form with GET"));
  const auto refuses = [](const QueryReply& reply, int status, std::string_view words) {
    return reply.status == status && contains(reply.body, words);
  };
  CHECK(refuses(get({}), 400, "'query' is missing"));
  CHECK(refuses(get({{"query", "nodes {"}}), 400, "column 8"));
  CHECK(refuses(get({{"query", "nodes {}"}, {"explain", "analyze"}}), 400, "'explain' is not supported"));
  CHECK(refuses(get({{"query", "nodes {}"}, {"limit", "0"}}), 400, "'limit' must be"));
  CHECK(refuses(get({{"query", "nodes {}"}, {"order_by", R"([{"field": 1}])"}}), 400, "'order_by' must be"));
  CHECK(refuses(post(R"({"query": ["from", "node"]})"), 400, "did you mean 'nodes'"));
  CHECK(refuses(get({{"query", "nodes {}"}, {"order_by", R"([{"field": "name"}])"}}), 400, "has no field 'name'"));
  CHECK(refuses(get({{"query", "inventory {}"}, {"order_by", R"([{"field": "facts..a"}])"}}), 400, "expected a key"));
  CHECK(refuses(post("nodes {}"), 400, "not JSON"));
  CHECK(refuses(post("[]"), 400, "must be an object"));
  CHECK(refuses(answer_query_request(store, {.method = "PUT", .path = "/pdb/query/v4"}), 405, "PUT"));
  CHECK(refuses(answer_query_request(store, {.method = "GET", .path = "/pdb/admin/v1/summary-stats"}), 404,
                "-stats is not"));

  Store unreachable(directory.path() + "/store.db/below", StoreAccess::Read);
  CHECK(
      answer_query_request(unreachable, {.method = "GET", .path = "/pdb/query/v4", .fields = "query=nodes{}"}).status ==
      503);
}

}  // namespace
}  // namespace bunraku
