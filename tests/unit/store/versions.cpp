#include "catalog/wire.h"
#include "environment/settings.h"
#include "scratch_store.h"
#include "store/migration.h"

namespace bunraku {
namespace {

/// Dumps of a store that began as version 1, with two nodes, and was then upgraded and given a third.
void load_released_store(const ScratchStore& store) {
  const std::unique_ptr<Database> database = open_database(store.location, StoreAccess::Write);
  const std::string dump = read_file(
      data_path(fmt::format("tests/data/store/version-2-{}.sql", is_sqlite(*database) ? "sqlite" : "postgresql")));
  for (const std::string_view statement : split(trim(dump), ";\n")) database->execute(statement);
}

void check_released_contents(Store& store) {
  CHECK(store.find_catalog("app.example.com").value_or(Catalog()).resources.size() == 2);
  CHECK(!store.find_catalog("web.example.com"));
  CHECK(store.exported("Host", {}, "").size() == 1);
  CHECK(store.find_reports("app.example.com", 5).size() == 1);
  CHECK(store.answer_as_json("events[certname, new_value] {}") ==
        R"([{"certname":"app.example.com","new_value":"0644"}])");
  const std::vector<NodeStatus> nodes = store.nodes();
  REQUIRE(nodes.size() == 3);
  CHECK(nodes[0].status == "changed");
  CHECK(nodes[2].name == "web.example.com");
  CHECK(nodes[2].environment == "staging");
  CHECK(iso_time(nodes[2].last_seen) == "2024-03-01T10:00:01.000Z");
  CHECK(to_json(store.find_facts("db.example.com").value_or(NodeFacts()).facts) ==
        R"({"os":{"family":"RedHat"},"city":"Zürich"})");
  CHECK(store.fact_by_node("os").as_hash().size() == 3);
  CHECK(store.nodes_with_class("ntp::client") == std::vector<std::string>{"web.example.com"});
  CHECK(store.find_classification("web.example.com", "0123").value_or(Value::hash()).get("environment") == "staging");
}

void copy_store(const std::string& from, const std::string& to) {
  migrate_store(from, to, [](std::string_view, int64_t) {});
}

/// Every table and declared index, with the columns in their order.
std::vector<Database::Row> layout_of(Database& database) {
  return database.rows(
      is_sqlite(database)
          ? "SELECT m.name, c.cid, c.name, c.type, c.\"notnull\", c.pk FROM sqlite_master m "
            "LEFT JOIN pragma_table_info(m.name) c WHERE m.name NOT LIKE 'sqlite_autoindex%' ORDER BY 1, 2"
          : "SELECT relname, attnum, attname, atttypid, attnotnull, attcollation FROM pg_class c JOIN pg_attribute "
            "ON attrelid = c.oid WHERE relnamespace = current_schema()::regnamespace ORDER BY 1, 2");
}

}  // namespace

TEST_CASE("reading makes no store, and sees one that is made later") {
  const ScratchStore store;
  const std::unique_ptr<Store> reader = store.open(StoreAccess::Read);
  CHECK(reader->nodes().empty());
  CHECK(!path_exists(store.directory.path("var")));
  if (is_postgresql_url(store.location)) CHECK(stored_version(*open_database(store.location, StoreAccess::Read)) == 0);
  CHECK(thrown_name([&] { reader->deactivate("a"); }) == "store-failed");
  store.put_facts("a", "{}");
  CHECK(reader->nodes().size() == 1);
  CHECK(thrown_name([&] { reader->deactivate("a"); }) == "store-failed");
}

TEST_CASE("a store of the first release opens whole, has the tables of a new one, and can be copied and written") {
  const ScratchStore store;
  load_released_store(store);
  const std::unique_ptr<Store> reader = store.open(StoreAccess::Read);
  check_released_contents(*reader);
  check_released_contents(*store);

  const ScratchStore copy;
  CHECK(layout_of(*store.database()) == layout_of(*copy.database()));
  copy_store(store.location, copy.location);
  check_released_contents(*copy);

  store->put_report(sample_report("new.example.com", 1));
  store->put_catalog(sample_catalog("web.example.com", {sample_resource("Class", "Apache")}));
  CHECK(reader->nodes().size() == 4);
  CHECK(reader->nodes_with_class("ntp::client").empty());
}

TEST_CASE("a store of another version is refused, and left as it is") {
  for (const int version : {1, 4}) {
    const ScratchStore store;
    store.put_facts("a", "{}");
    const std::unique_ptr<Database> database = store.database();
    database->execute("UPDATE store_version SET version = $1", {Value::integer(version)});
    const std::string_view name = version == 1 ? "store-too-old" : "store-too-new";
    CHECK(thrown_name([&] { store.open(StoreAccess::Read)->nodes(); }) == name);
    CHECK(thrown_name([&] { store.open(StoreAccess::Write)->forget("a"); }) == name);
    CHECK(thrown_name([&] { copy_store(store.location, store.directory.path("copy")); }) == name);
    CHECK(single_integer(*database, "SELECT version FROM store_version") == version);
    CHECK(store.count("nodes") == 1);
  }
}

TEST_CASE("a store that is copied to a file and back is the same, and can be written") {
  const ScratchStore first;
  std::vector<CatalogResource> resources{sample_resource("Host", "h", R"({"map": {"bb": 1, "c": 2}})", true)};
  for (int i = 0; i < 600; ++i) resources.push_back(sample_resource("File", std::to_string(i)));
  first->put_catalog(sample_catalog("a", resources));
  first.put_facts("a", R"({"os": {"family": "Debian"}})");
  first->put_classification("a", "inputs", Value::integer(1));
  first->put_report(sample_report("a", 1));
  first->update_shared("crl", [](const auto&) { return "text"; });
  first.database()->execute("INSERT INTO jobs VALUES ('j', 'a', '{}', 1, NULL)");
  first.database()->execute("INSERT INTO servers VALUES ('s')");

  const std::string copy = first.directory.path("copy");
  const ScratchStore second;
  copy_store(first.location, copy);
  copy_store(copy, second.location);
  const auto tables = open_database(copy, StoreAccess::Read)
                          ->rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
  for (const Database::Row& table : tables) {
    const std::string sql = fmt::format("SELECT * FROM {} ORDER BY 1", table[0].as_string());
    CAPTURE(sql);
    CHECK(first.database()->rows(sql).size() == second.database()->rows(sql).size());
  }
  CHECK(first->find_reports("a", 1) == second->find_reports("a", 1));
  CHECK(catalog_to_json(first->find_catalog("a").value_or(Catalog())) ==
        catalog_to_json(second->find_catalog("a").value_or(Catalog())));
  const ExportFilter by_map{
      .test = ExportFilter::Test::Equal, .field = "map", .value = parse_json(R"({"c": 2, "bb": 1})")};
  CHECK(Store(copy, StoreAccess::Read).exported("Host", by_map, "").size() == 1);

  second->put_catalog(sample_catalog("b", {sample_resource("File", "new")}));
  second->put_report(sample_report("b", 1));
  CHECK(second.active_nodes() == "a b");
  CHECK(thrown_name([&] { copy_store(copy, second.location); }) == "store-not-empty");
}

TEST_CASE("what is not a store is refused, and no message has a password") {
  const ScratchDirectory directory;
  CHECK(thrown_name([&] { Store(directory.put("text", std::string(200, 'x')), StoreAccess::Read).nodes(false); }) ==
        "store-failed");
  CHECK(thrown_name([&] { Store(directory.path("text/below"), StoreAccess::Read).nodes(false); }) ==
        "store-unavailable");
  // Each is refused for its form, or names a socket in the scratch directory.
  const std::string nowhere = "postgresql://u:hunter2@/db?host=" + directory.path();
  for (const std::string& url :
       {nowhere, nowhere + "&password=hunter2", nowhere + "&hunter2", std::string("mysql://u:hunter2@/db"),
        "postgresql://u:hunter2%zz@/db?host=" + directory.path(),
        "postgresql://u:x@hunter2@/db?host=" + directory.path()}) {
    std::string message;
    try {
      Store(url, StoreAccess::Read).nodes(false);
    } catch (const Error& error) {
      message = error.render();
    }
    CHECK(!message.empty());
    CHECK(!contains(message, "hunter2"));
  }
}

}  // namespace bunraku
