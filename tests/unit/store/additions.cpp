// What version 3 of the tables keeps beside the documents: edges, hashes, packages and the index of facts.

#include <algorithm>
#include <random>

#include "scratch_store.h"
#include "store/health/code_versions.h"
#include "support/string_map.h"
#include "value/display.h"

namespace bunraku {
namespace {

std::string only_cell(const ScratchStore& store, std::string_view sql) {
  return store.database()->rows(sql).at(0).at(0).string_or("NULL");
}

Catalog related_catalog() {
  Catalog catalog = sample_catalog(
      "a",
      {sample_resource("Class", "Web"), sample_resource("Host", "far", R"({"require": "Exec[e]"})", true),
       sample_resource("File", "conf", R"({"alias": ["/etc/conf"], "notify": ["Exec[e]", "Exec[e]"]})"),
       sample_resource("Exec", "e", R"({"require": ["File[/etc/conf//]", "File[absent]"], "before": "Host[own]"})"),
       sample_resource("Host", "own", R"({"subscribe": "Class[Web]"})", true)});
  catalog.edges = {{ResourceId{0}, ResourceId{2}}};
  return catalog;
}

Value random_fact(std::mt19937& random, int depth) {
  static const Value kLeaves = parse_json(R"(["a", "A", "1", 1, 1.0, 0, -0.5, true, "true", false, null, ""])");
  const size_t kind = depth == 0 ? 0 : random() % 4;
  if (kind < 2) return kLeaves.as_array()[random() % kLeaves.as_array().size()];
  Hash members;
  for (size_t i = random() % 3; i > 0; --i) members.set(random() % 2 == 0 ? "x" : "y", random_fact(random, depth - 1));
  return kind == 2 ? Value::array(members.values()) : Value::hash(members);
}

/// The nodes in a Hash of facts by node that have `text` at `path`.
std::vector<std::string> scan_facts(const Value& by_node, const Array& path, std::string_view text) {
  std::vector<std::string> nodes;
  for (const auto& [node, fact] : by_node.hash_or_empty()) {
    Value value = fact;
    for (size_t i = 1; i < path.size(); ++i) value = value.get(path[i].as_string());
    const auto matches = [&](const Value& item) {
      return !item.is_hash() && !item.is_undef() && display(item) == text;
    };
    if (std::ranges::any_of(flatten(value), matches)) nodes.push_back(node.string_or());
  }
  return nodes;
}

size_t check_index_equals_scan(Store& store) {
  size_t from_terms = 0;
  for (const char* json : {R"(["f"])", R"(["g"])", R"(["f", "x"])", R"(["g", "y"])", R"(["f", "y", "x"])"}) {
    const Array path = parse_json(json).as_array();
    const Value facts = store.fact_by_node(path[0].as_string());
    for (const std::string_view text : {"a", "1", "1.0", "0", "-0.5", "true", "false", ""}) {
      const FactSearch search = store.search_facts(path, text);
      std::vector<std::string> found = scan_facts(search.unsure, path, text);
      found.insert(found.end(), search.found.begin(), search.found.end());
      std::vector<std::string> expected = scan_facts(facts, path, text);
      std::ranges::sort(found);
      std::ranges::sort(expected);
      CAPTURE(json);
      CAPTURE(text);
      REQUIRE(found == expected);
      from_terms += search.found.size();
    }
  }
  return from_terms;
}

}  // namespace

TEST_CASE("a catalog keeps every edge once, and none from an export that its node does not collect") {
  const ScratchStore store;
  store->put_catalog(related_catalog(), "t", kSomeTime, Sender::Node,
                     {.job_id = "7", .producer = "p", .uncollected = {ResourceId{1}}});
  CHECK(store.edges_of("a") ==
        "Web contains conf, conf notifies e, e before own, conf required-by e, Web subscription-of own");
  CHECK(only_cell(store, "SELECT catalog_transaction_uuid || catalog_job_id || catalog_producer FROM nodes") == "t7p");

  store->put_catalog(related_catalog());
  CHECK(contains(store.edges_of("a"), "e required-by far"));
  CHECK(only_cell(store, "SELECT catalog_job_id FROM nodes") == "NULL");
}

TEST_CASE("a catalog's hash follows its resources and edges, and not their order or its version") {
  const ScratchStore store;
  const auto hash_of = [&](const Catalog& catalog) {
    store->put_catalog(catalog);
    return only_cell(store, "SELECT catalog_hash FROM catalogs");
  };
  Catalog catalog = related_catalog();
  const std::string first = hash_of(catalog);
  CHECK(first.size() == 40);
  std::swap(catalog.resources[3], catalog.resources[4]);
  catalog.version = Value::integer(2);
  CHECK(hash_of(catalog) == first);
  catalog.edges.clear();
  const std::string second = hash_of(catalog);
  CHECK(second != first);
  catalog.resources[0].set(Symbol("port"), Value::integer(1));
  CHECK(hash_of(catalog) != second);
}

TEST_CASE("packages are kept apart from the facts, and count for their hash") {
  const ScratchStore store;
  const auto hash_with = [&](std::string_view packages) {
    store.put_facts("a", fmt::format(R"({{"k": 1, "_puppet_inventory_1": {{"packages": [{}]}}}})", packages));
    return only_cell(store, "SELECT facts_hash FROM factsets");
  };
  const std::string first = hash_with(R"(["z", "1", "apt"], ["a", "2", "gem"], ["z", "1", "apt"], ["short"], 7)");
  CHECK(store.count("node_packages") == 2);
  CHECK(to_json(store->find_facts("a").value_or(NodeFacts()).facts) == R"({"k":1})");
  CHECK(hash_with(R"(["a", "2", "gem"], ["z", "1", "apt"])") == first);
  CHECK(hash_with(R"(["a", "3", "gem"])") != first);
  CHECK(only_cell(store, "SELECT package_name || version FROM node_packages") == "a3");
  store.put_facts("a", "{}");
  CHECK(store.count("node_packages") == 0);
}

TEST_CASE("a sweep drops the names that no row has, and the commits that were noted for them") {
  const ScratchStore store;
  const auto compile = [&](const std::string& node, const std::string& environment, const std::string& producer) {
    store->put_facts({.node = node, .environment = environment, .facts = Value::hash(), .producer = producer});
    health::note_code_version(*store, producer, environment, std::string(40, 'a'));
  };
  compile("a", "feature", "kept");
  compile("a", "production", "gone");
  compile("a", "production", "kept");
  store->put_report(parse_json(R"({"host": "a", "environment": "reported"})"));
  store->sweep({});
  CHECK(to_json(store->query("environments {}")) == R"([{"name":"production"},{"name":"reported"}])");
  CHECK(store.count("producers WHERE name IN ('kept', 'gone')") == 1);
  CHECK(store.count("shared_values WHERE name LIKE 'commits%'") == 1);
  CHECK(store->find_shared("commits-1 production kept"));
}

TEST_CASE("the index of facts finds what a scan finds, through changes, settling, deletion and sweeps") {
  const ScratchStore store;
  const std::unique_ptr<Database> database = store.database();
  std::mt19937 random(24);
  StringMap<Hash> facts;
  size_t from_terms = 0;
  for (int step = 0; step < (is_postgresql_url(store.location) ? 60 : 200); ++step) {
    const std::string node = fmt::format("n{}", random() % 4);
    const size_t action = random() % 12;
    if (action < 4) facts[node].set(action % 2 == 0 ? "f" : "g", random_fact(random, 3));
    if (action == 4) facts[node].erase("f");
    if (action == 5 || action == 6) database->execute("UPDATE unindexed_facts SET changed = 0");
    if (action < 9) store->put_facts({.node = node, .facts = Value::hash(facts[node])});
    if (action == 9) store->forget(node);
    if (action > 9) store->deactivate(node, kSomeTime);
    if (action == 11) {
      database->execute("UPDATE nodes SET deactivated = '2000-01-01T00:00:00.000Z' WHERE deactivated IS NOT NULL");
      store->mark_uptime({}, epoch_millis(), 0);
      store->mark_uptime({}, epoch_millis(), step * kDay);
      store->sweep({.node_purge_ttl = 1});
      database->execute("DELETE FROM shared_values");
    }
    CAPTURE(step);
    from_terms += check_index_equals_scan(*store);
    REQUIRE(store.count("fact_terms WHERE node_id NOT IN (SELECT id FROM nodes)") == 0);
  }
  CHECK(from_terms > 0);
}

}  // namespace bunraku
