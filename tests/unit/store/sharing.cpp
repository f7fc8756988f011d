#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "scratch_store.h"

namespace bunraku {
namespace {

/// Runs `work` in several children at once, and requires that none fails.
void in_processes(int count, FunctionRef<void(int)> work) {
  std::vector<pid_t> children;
  for (int number = 0; number < count; ++number) {
    children.push_back(fork());
    REQUIRE(children.back() >= 0);
    if (children.back() != 0) continue;
    try {
      work(number);
    } catch (const std::exception& error) {
      static_cast<void>(fputs(error.what(), stderr));
      _exit(1);
    }
    _exit(0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
}

}  // namespace

TEST_CASE("writers that start together on a new store, beside a sweep, lose nothing") {
  constexpr int kWriters = 6;
  constexpr int kRounds = 8;
  const ScratchStore store;
  in_processes(kWriters, [&](int number) {
    const std::string node = std::to_string(number);
    for (int round = 0; round < kRounds; ++round) {
      std::vector<CatalogResource> resources;
      resources.reserve(20);
      // The others drop and take up the same resources, so the sweep keeps finding some that are about to be used.
      for (int i = 0; i < 20; ++i)
        resources.push_back(sample_resource("File", fmt::format("{}/{}", (number + round) % 7, i)));
      store->put_catalog(sample_catalog(node, resources));
      store->sweep({});
      if (store->find_catalog(node).value_or(Catalog()).resources.size() != resources.size())
        throw Error("lost", "resources");
      store.put_facts("shared", fmt::format(R"({{"by_{}": {}}})", number, round));
      store->put_report(sample_report("shared", (number * kRounds) + round));
      store->update_shared("tally", [](const std::optional<std::string>& tally) { return tally.value_or("") + "|"; });
    }
  });
  CHECK(store.count("reports") == kWriters * kRounds);
  CHECK(store.count("catalog_resources JOIN resources ON id = resource_id") == kWriters * 20);
  CHECK(store.count("facts WHERE name LIKE 'by%'") == 1);
  CHECK(store->find_shared("tally") == std::string(size_t{kWriters} * kRounds, '|'));
}

TEST_CASE("an open store serves on both sides of a fork") {
  const ScratchStore store;
  store.put_facts("before", "{}");
  in_processes(2, [&](int number) { store.put_facts(fmt::format("child{}", number), "{}"); });
  store.put_facts("later", "{}");
  CHECK(store.active_nodes() == "before child0 child1 later");
}

TEST_CASE("a write that fails or dies half way leaves nothing") {
  const ScratchStore store;
  const auto half_done = [&](FunctionRef<void()> interrupt) {
    store->batch([&] {
      store.put_facts("half", "{}");
      interrupt();
    });
  };
  CHECK(thrown_name([&] { half_done([] { throw Error("interrupted", "by the test"); }); }) == "interrupted");
  in_processes(1, [&](int) { half_done([] { _exit(0); }); });
  store.put_facts("whole", "{}");
  CHECK(store.active_nodes() == "whole");
}

TEST_CASE("an answer comes a row at a time, so that its reader can refuse the rest") {
  const ScratchStore store;
  const std::unique_ptr<Database> connection = store.database();
  Database& database = *connection;
  // The last row would fail, in either database, and the rows before it fill PostgreSQL's buffers many times.
  const std::string_view sql =
      "WITH RECURSIVE counter (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM counter WHERE n < 20000) "
      "SELECT abs(-9223372036854755808 - n) FROM counter";
  CHECK(thrown_name([&] { database.execute(sql); }) == "store-failed");
  const auto refuse = [](const Database::Row&) { throw Error("refused", "by the test"); };
  CHECK(thrown_name([&] { database.each_row(sql, {}, refuse); }) == "refused");
  CHECK(store.count("nodes") == 0);
}

TEST_CASE("whatever a function throws comes out of its statement") {
  const std::unique_ptr<Database> database = open_memory_database();
  CHECK_THROWS_AS(database->write([&] { database->execute("CREATE TABLE t AS SELECT pql_key()"); }), std::out_of_range);
  CHECK(database->rows("SELECT name FROM sqlite_master").empty());
  database->write([&] { database->execute("CREATE TABLE t AS SELECT 1"); });
}

TEST_CASE("PostgreSQL may crash and come back" *
          doctest::skip(!environment_variable("BUNRAKU_TEST_POSTGRESQL_CONTROL"))) {
  const auto control = [](const char* action) {
    REQUIRE(run_process({environment_variable("BUNRAKU_TEST_POSTGRESQL_CONTROL").value_or(""), action}).succeeded());
  };
  const ScratchStore store;
  const std::unique_ptr<Store> idle = store.open(StoreAccess::Write);
  idle->put_report(sample_report("a", 1));
  store->put_report(sample_report("a", 2));
  control("crash");
  CHECK(thrown_name([&] { store->put_report(sample_report("a", 3)); }) == "store-unavailable");
  CHECK(thrown_name([&] { store->exported("Host", {}, "a"); }) == "store-unavailable");
  control("start");
  CHECK(store->find_reports("a", 10).size() == 2);
  // This one has not noticed that its connection is dead.
  idle->put_report(sample_report("a", 4));
  CHECK(store->find_reports("a", 10).size() == 3);
}

}  // namespace bunraku
