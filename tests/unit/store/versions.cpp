#include "catalog/wire.h"
#include "environment/settings.h"
#include "scratch_store.h"
#include "store/schema.h"

namespace bunraku {
namespace {

/// The file has SQLite's tables as that version made them. PostgreSQL takes only its rows.
void load_version_1(const ScratchStore& store) {
  const std::unique_ptr<Database> database = open_database(store.location, StoreAccess::Write);
  if (!is_sqlite(*database)) upgrade_schema(*database, 1);
  const std::string dump = read_file(data_path("tests/data/store/version-1.sql"));
  for (const std::string_view statement : split(trim(dump), ";\n")) {
    if (is_sqlite(*database) || (statement.starts_with("INSERT") && !contains(statement, "store_version")))
      database->execute(statement);
  }
  if (!is_sqlite(*database)) database->execute("SELECT setval('nodes_id_seq', 2)");
}

void check_version_1_contents(Store& store) {
  const std::vector<NodeStatus> nodes = store.nodes();
  REQUIRE(nodes.size() == 2);
  CHECK(nodes[1].name == "web.example.com");
  CHECK(nodes[1].environment == "staging");
  CHECK(iso_time(nodes[1].last_seen) == "2024-03-01T10:00:01.000Z");
  CHECK(to_json(store.find_facts("db.example.com").value_or(NodeFacts()).facts) ==
        R"({"os":{"family":"RedHat"},"city":"Zürich"})");
  CHECK(store.fact_by_node("os").as_hash().size() == 2);
  CHECK(store.nodes_with_class("ntp::client") == std::vector<std::string>{"web.example.com"});
  CHECK(store.find_classification("web.example.com", "0123").value_or(Value::hash()).as_hash().get("environment") ==
        "staging");
}

void copy_store(Store& from, Store& to) {
  copy_tables(from.database(), to.database(), [](std::string_view, int64_t) {});
}

}  // namespace

TEST_CASE("reading makes no store, and sees one that is made later") {
  const ScratchStore store;
  const std::unique_ptr<Store> reader = store.open(StoreAccess::Read);
  CHECK(reader->nodes().empty());
  CHECK(!path_exists(store.directory.path("var")));
  if (is_postgresql_url(store.location)) CHECK(schema_version(*open_database(store.location, StoreAccess::Read)) == 0);
  CHECK(thrown_name([&] { reader->deactivate("a"); }) == "store-failed");
  store.put_facts("a", "{}");
  CHECK(reader->nodes().size() == 1);
  CHECK(thrown_name([&] { reader->deactivate("a"); }) == "store-failed");
}

TEST_CASE("a version 1 store opens whole: unaltered by a reader, and upgraded by a writer") {
  const ScratchStore store;
  load_version_1(store);
  const std::unique_ptr<Store> reader = store.open(StoreAccess::Read);
  check_version_1_contents(*reader);
  CHECK(schema_version(*open_database(store.location, StoreAccess::Read)) == 1);

  check_version_1_contents(*store);
  CHECK(schema_version(store->database()) == kSchemaVersion);
  store->put_report(sample_report("new.example.com", 1));
  store->put_catalog(sample_catalog("web.example.com", {sample_resource("Class", "Apache")}));
  CHECK(reader->nodes().size() == 3);
  CHECK(reader->nodes_with_class("ntp::client").empty());
}

TEST_CASE("a store from a later release is refused") {
  const ScratchStore store;
  store->database().execute("UPDATE store_version SET version = version + 1");
  CHECK(thrown_name([&] { store.open(StoreAccess::Read)->nodes(); }) == "store-too-new");
  CHECK(thrown_name([&] { store.open(StoreAccess::Write)->deactivate("a"); }) == "store-too-new");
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
  first->database().execute("INSERT INTO jobs VALUES ('j', 'a', '{}', 1, NULL)");
  first->database().execute("INSERT INTO servers VALUES ('s')");

  SqlStore file(first.directory.path("copy"), StoreAccess::Write);
  const ScratchStore second;
  copy_store(*first, file);
  copy_store(file, *second);
  const auto tables =
      file.database().rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
  for (const Database::Row& table : tables) {
    const std::string sql = fmt::format("SELECT * FROM {} ORDER BY 1", table[0].as_string());
    CAPTURE(sql);
    CHECK(first->database().rows(sql).size() == second->database().rows(sql).size());
  }
  CHECK(first->find_reports("a", 1) == second->find_reports("a", 1));
  CHECK(catalog_to_json(first->find_catalog("a").value_or(Catalog())) ==
        catalog_to_json(second->find_catalog("a").value_or(Catalog())));
  const ExportFilter by_map{
      .test = ExportFilter::Test::Equal, .field = "map", .value = parse_json(R"({"c": 2, "bb": 1})")};
  CHECK(file.exported("Host", by_map, "").size() == 1);

  second->put_catalog(sample_catalog("b", {sample_resource("File", "new")}));
  second->put_report(sample_report("b", 1));
  CHECK(second.active_nodes() == "a b");
  CHECK(thrown_name([&] { copy_store(file, *second); }) == "store-not-empty");
}

TEST_CASE("what is not a store is refused, and no message has a password") {
  const ScratchDirectory directory;
  CHECK(thrown_name([&] { SqlStore(directory.put("text", std::string(200, 'x')), StoreAccess::Read).nodes(false); }) ==
        "store-failed");
  CHECK(thrown_name([&] { SqlStore(directory.path("text/below"), StoreAccess::Read).nodes(false); }) ==
        "store-unavailable");
  // Each is refused for its form, or names a socket in the scratch directory.
  const std::string nowhere = "postgresql://u:hunter2@/db?host=" + directory.path();
  for (const std::string& url :
       {nowhere, nowhere + "&password=hunter2", nowhere + "&hunter2", std::string("mysql://u:hunter2@/db"),
        "postgresql://u:hunter2%zz@/db?host=" + directory.path(),
        "postgresql://u:x@hunter2@/db?host=" + directory.path()}) {
    std::string message;
    try {
      SqlStore(url, StoreAccess::Read).nodes(false);
    } catch (const Error& error) {
      message = error.render();
    }
    CHECK(!message.empty());
    CHECK(!contains(message, "hunter2"));
  }
}

}  // namespace bunraku
