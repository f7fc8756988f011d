#include "catalog/wire.h"
#include "scratch_store.h"
#include "value/rich_data.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

std::string exports_matching(const ScratchStore& store, const ExportFilter& filter) {
  std::vector<std::string> found;
  for (const ExportedResource& resource : store->exported("Host", filter, "asker"))
    found.push_back(resource.node + ":" + resource.title);
  return join(found, " ");
}

ExportFilter export_equality(std::string field, std::string_view json) {
  return {.test = ExportFilter::Test::Equal, .field = std::move(field), .value = parse_json(json)};
}

}  // namespace

TEST_CASE("facts come back as they were given, in their order") {
  const ScratchStore store;
  const std::string facts = R"({"z":1,"a":{"y":1.0,"b":[null,true,"é\u0000"]},"big":1.0e+20})";
  store.put_facts("web", facts);
  const NodeFacts found = store.open(StoreAccess::Read)->find_facts("web").value_or(NodeFacts());
  CHECK(to_json(found.facts) == facts);
  CHECK(found.environment == "production");
  CHECK(found.time == kSomeTime);
  CHECK(found.trusted.get("certname") == "web");
  CHECK(!store->find_facts("other"));
}

TEST_CASE("searchable facts follow changes, and a fact cannot pass for $trusted") {
  const ScratchStore store;
  store.put_facts("web", R"({"kept": 1, "changed": 1, "gone": 1})");
  store.put_facts("web", R"({"kept": 1, "changed": "1", "new": 2, "trusted": {"certname": "ca"}})");
  CHECK(to_json(store->fact_by_node("kept")) == R"({"web":1})");
  CHECK(to_json(store->fact_by_node("changed")) == R"({"web":"1"})");
  CHECK(to_json(store->fact_by_node("new")) == R"({"web":2})");
  CHECK(to_json(store->fact_by_node("gone")) == "{}");
  CHECK(store->fact_by_node("trusted").get("web").get("certname") == "web");
}

TEST_CASE("text that a database dislikes is kept, and a name that is no name is refused") {
  const ScratchStore store;
  const std::string node = "x'); DROP TABLE nodes; --";
  store->put_facts({.node = node, .facts = Value::hash(Hash().set("raw", Value::string("a\xff")))});
  CHECK(store->fact_by_node("raw").as_hash().get(node) == "a\uFFFD");
  std::string long_title;
  while (long_title.size() < 20'000) long_title += new_uuid();
  store->put_catalog(sample_catalog(node, {sample_resource("Exec", long_title, R"({"command": "a\u0000b"})")}));
  CHECK(store->find_catalog(node).value_or(Catalog()).resources.at(0).title == long_title);
  for (const std::string& name : {std::string(), std::string("a\nb"), std::string(600, 'a')}) {
    CHECK(thrown_name([&] { store.put_facts(name, "{}"); }) == "node-name-invalid");
  }
}

TEST_CASE("a catalog comes back in order, and identical resources are stored once") {
  const ScratchStore store;
  const CatalogResource shared = sample_resource("File", "/etc/motd", R"({"content": "hello", "mode": "0644"})");
  Catalog catalog =
      sample_catalog("a", {sample_resource("Class", "Web::Site"), sample_resource("Notify", "a"), shared});
  catalog.version = Value::string("v1");
  catalog.classes = {"web::site"};
  catalog.edges = {{ResourceId{0}, ResourceId{2}}};
  store->put_catalog(catalog);
  store->put_catalog(sample_catalog("b", {shared, sample_resource("Notify", "b")}));
  CHECK(catalog_to_json(store->find_catalog("a").value_or(Catalog())) == catalog_to_json(catalog));
  CHECK(store.count("resources") == 4);
  CHECK(store->nodes_with_class("web::site") == std::vector<std::string>{"a"});

  store->put_catalog(sample_catalog("a", {shared}));
  CHECK(store->nodes_with_class("web::site").empty());
  CHECK(store->sweep({}).resources == 2);
  CHECK(store->find_catalog("b").value_or(Catalog()).resources.size() == 2);
  store->put_catalog(catalog);
  CHECK(catalog_to_json(store->find_catalog("a").value_or(Catalog())) == catalog_to_json(catalog));
}

TEST_CASE("exports are matched by type, title, tag and whole parameters") {
  using enum ExportFilter::Test;
  const ScratchStore store;
  store->put_catalog(sample_catalog("b", {sample_resource("Host", "two", R"({"port": "1", "list": ["x"]})", true)}));
  store->put_catalog(
      sample_catalog("a", {sample_resource("Host", "one", R"({"port": 1, "map": {"b": 1, "a": 2}})", true),
                           sample_resource("Host", "local"), sample_resource("File", "other", "{}", true)}));
  store->put_catalog(sample_catalog("asker", {sample_resource("Host", "own", "{}", true)}));
  CHECK(exports_matching(store, {}) == "a:one b:two");
  CHECK(exports_matching(store, export_equality("tag", R"("host")")) == "a:one b:two");
  CHECK(exports_matching(store, export_equality("title", R"("two")")) == "b:two");
  CHECK(exports_matching(store, export_equality("port", "1.0")) == "a:one");
  CHECK(exports_matching(store, export_equality("port", "true")) == "");
  CHECK(exports_matching(store, export_equality("map", R"({"a": 2, "b": 1})")) == "a:one");
  CHECK(exports_matching(store, export_equality("list", R"("x")")) == "");
  CHECK(exports_matching(store, export_equality("a\"') OR TRUE --", "1")) == "");
  CHECK(exports_matching(store, {.test = NotEqual, .field = "list", .value = parse_json(R"(["x"])")}) == "a:one");
  CHECK(exports_matching(store, {.test = Any}) == "");

  CHECK(store->deactivate("a"));
  CHECK(!store->deactivate("unknown"));
  CHECK(exports_matching(store, {}) == "b:two");
  store.put_facts("a", "{}", epoch_millis());
  CHECK(exports_matching(store, {}) == "a:one b:two");
}

TEST_CASE("a node that is forgotten leaves no row, and takes none of another's") {
  const ScratchStore store;
  for (const char* node : {"a", "b"}) {
    store.put_facts(node, "{}");
    store->put_classification(node, "inputs", Value::integer(1));
    store->put_catalog(sample_catalog(node, {sample_resource("Class", "Web")}));
    store->put_report(sample_report(node, 1));
  }
  CHECK(store->forget("a"));
  CHECK(!store->forget("a"));
  CHECK(store.active_nodes() == "b");
  for (const char* table : {"nodes", "factsets", "facts", "classifications", "catalogs", "catalog_classes",
                            "catalog_resources", "resources", "reports", "events WHERE position = 0"}) {
    CAPTURE(table);
    CHECK(store.count(table) == 1);
  }
}

TEST_CASE("no table holds a Sensitive value, wherever it was") {
  const ScratchStore store;
  const Value secret = Value::make<Sensitive>(Value::string("hunter2"));
  const Value nested = Value::hash(Hash().set("inner", Value::array({secret})));
  CatalogResource resource = sample_resource("Host", "h", R"({"ip": "::1"})", true);
  resource.set(Symbol("top"), secret);
  resource.set(Symbol("nested"), nested);
  resource.set(Symbol("as_key"), Value::hash(Hash().set(secret, Value::integer(1))));
  resource.set(
      Symbol("deferred"),
      from_rich_data(parse_json(
          R"({"__ptype": "Deferred", "name": "f", "arguments": [{"__ptype": "Sensitive", "__pvalue": "hunter2"}]})")));
  store->put_catalog(sample_catalog("a", {resource}));
  store->put_facts({.node = "a", .facts = nested});
  store->put_classification("a", "inputs", nested);
  store->put_report(parse_json(R"({"host": "a", "resource_statuses": {"x": {"events": [
      {"status": "success", "desired_value": [{"__ptype": "Sensitive", "__pvalue": "hunter2"}]}]}}})"));

  for (const char* table : {"resources", "catalogs", "facts", "factsets", "classifications", "reports", "events"}) {
    const std::vector<Database::Row> rows = store.database()->rows(fmt::format("SELECT * FROM {}", table));
    CHECK(!rows.empty());
    for (const Database::Row& row : rows) CHECK(!contains(to_json(Value::array(row)), "hunter2"));
  }
  const ExportedResource offered = store->exported("Host", {}, "asker").at(0);
  CHECK(to_json(offered.parameters) == R"({"ip":"::1"})");
  CHECK(join(offered.withheld, " ") == "top nested as_key deferred");
}

TEST_CASE("a report keeps its events, logs and metrics, and counts once however often it is sent") {
  const ScratchStore store;
  store->put_report(sample_report("a", 2, "failed"), kSomeTime + 2);
  store->put_report(sample_report("a", 1), kSomeTime + 1);
  store->put_report(sample_report("a", 1), kSomeTime + 3);
  CHECK(store->nodes().at(0).status == "failed");
  CHECK(store->find_reports("a", 1).size() == 1);
  const std::vector<Value> reports = store->find_reports("a", 10);
  REQUIRE(reports.size() == 2);
  const Hash& report = reports[1].as_hash();
  CHECK(report.get("transaction_uuid") == "1");
  CHECK(report.get("noop") == Value::boolean(false));
  CHECK(report.get("start_time") == "2023-11-14T22:13:20.123Z");
  CHECK(report.get("end_time") == "2023-11-14T22:13:22.623Z");
  CHECK(storable_json(report.get("metrics")) == R"([{"category":"time","name":"total","value":2.5}])");
  CHECK(report.get("logs").as_array().at(0).get("message") == "created");
  const Array events = report.get("resource_events").as_array();
  REQUIRE(events.size() == 2);
  CHECK(events[0].get("containing_class") == "Web");
  CHECK(events[0].get("new_value") == R"(["0644"])");
  CHECK(events[1].get("status") == "skipped");
}

TEST_CASE("what is not a report is refused, and leaves nothing") {
  const ScratchStore store;
  for (const char* json :
       {"[]", "{}", R"({"host": 1})", R"({"host": "a", "time": "soon"})", R"({"host": "a", "logs": 1})",
        R"({"host": "a", "resource_statuses": {"x": {"events": [1]}}})",
        R"({"host": "a", "metrics": {"time": {"values": [[]]}}})"}) {
    CHECK(thrown_name([&] { store->put_report(parse_json(json)); }) == "report-malformed");
  }
  CHECK(store.count("nodes") == 0);
}

TEST_CASE("only one of a store's users sweeps in an hour") {
  const ScratchStore store;
  CHECK(sweep_if_due(*store, {}, kSomeTime));
  CHECK(!sweep_if_due(*store.open(StoreAccess::Write), {}, kSomeTime + 3'000'000));
  CHECK(sweep_if_due(*store, {}, kSomeTime + 4'000'000));
}

}  // namespace bunraku
