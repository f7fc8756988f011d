#include "environment/settings.h"
#include "scratch_store.h"
#include "store/write_queue.h"
#include "value/rich_data.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

std::string stored_address(const ScratchStore& store) { return store->fact_by_node("ip").get("a").string_or(); }

NodeFacts address_facts(std::string_view address, EpochMillis time) {
  return {.node = "a", .facts = Value::hash(Hash().set("ip", Value::string(address))), .time = time};
}

std::string stored_title(const ScratchStore& store) {
  return store->find_catalog("a").value_or(Catalog()).resources.at(0).title;
}

Catalog titled_catalog(std::string title) { return sample_catalog("a", {sample_resource("Notify", std::move(title))}); }

WriteQueue scratch_queue(const ScratchStore& store) {
  Settings settings;
  settings.set("vardir", store.directory.path("var"));
  return WriteQueue(settings);
}

}  // namespace

TEST_CASE("older facts and catalogs replace nothing, whoever sends them") {
  const ScratchStore store;
  CHECK(store->put_facts(address_facts("new", kSomeTime + 1500)));
  store->put_catalog(titled_catalog("new"), "", kSomeTime + 1500);
  for (const Sender sender : {Sender::Node, Sender::Import}) {
    CHECK(!store->put_facts(address_facts("old", kSomeTime + 1499), sender));
    store->put_catalog(titled_catalog("old"), "", kSomeTime + 1499, sender);
  }
  CHECK(stored_address(store) == "new");
  CHECK(stored_title(store) == "new");
  CHECK(store->put_facts(address_facts("within the same second", kSomeTime + 1000)));
}

TEST_CASE("a time in the future holds back nothing that comes later") {
  const ScratchStore store;
  const EpochMillis future = epoch_millis() + (400 * kDay);
  store->put_facts(address_facts("from a fast agent", future));
  CHECK(store->put_facts(address_facts("later", epoch_millis())));

  // As a server whose own clock was ahead leaves them.
  store->put_catalog(titled_catalog("from a fast server"), "", future);
  store->put_report(sample_report("a", 1, "unchanged"), future);
  store.database()->execute("UPDATE nodes SET facts_timestamp = $1, deactivated = $1", {time_column(future)});
  CHECK(!store->put_facts(address_facts("old", kSomeTime)));
  CHECK(store->put_facts(address_facts("latest", epoch_millis())));
  store->put_catalog(titled_catalog("latest"));
  store->put_report(sample_report("a", 2, "changed"));
  store->put_report(sample_report("a", 3, "failed"));
  CHECK(stored_address(store) == "latest");
  CHECK(stored_title(store) == "latest");
  CHECK(store->nodes().at(0).status == "failed");
  std::string runs;
  for (const Value& report : store->find_reports("a", 9)) runs += report.get("transaction_uuid").string_or();
  CHECK(runs == "321");
}

TEST_CASE("a report from an agent whose clock is ahead does not keep its node from falling silent") {
  const ScratchStore store;
  Hash report = sample_report("a", 1).as_hash();
  store->put_report(Value::hash(report.set("time", time_column(epoch_millis() + kDay))));
  const EpochMillis reported = store->nodes().at(0).report_time;
  CHECK(reported <= epoch_millis());
}

TEST_CASE("only the node itself undoes a deactivation, and only with something newer") {
  const ScratchStore store;
  store.put_facts("a", "{}");
  store->deactivate("a", kSomeTime + 5000);
  store->put_facts(address_facts("imported", kSomeTime + 6000), Sender::Import);
  store->put_catalog(titled_catalog("imported"), "", epoch_millis(), Sender::Import);
  store->put_report(sample_report("a", 1), epoch_millis(), Sender::Import);
  store->put_catalog(titled_catalog("delayed"), "", kSomeTime + 4000);
  CHECK(store.active_nodes() == "");
  store->put_report(sample_report("a", 2));
  CHECK(store.active_nodes() == "a");

  store.database()->execute("UPDATE nodes SET expired = $1", {time_column(kSomeTime + kDay)});
  store->put_facts(address_facts("from before it expired", kSomeTime + 7000), Sender::Import);
  CHECK(store.active_nodes() == "");
  store->put_facts(address_facts("from after", epoch_millis()), Sender::Import);
  CHECK(store.active_nodes() == "a");
}

TEST_CASE("facts without trusted data keep what is stored, of an inactive node too") {
  const ScratchStore store;
  CHECK(store->find_trusted("a").is_undef());
  NodeFacts facts = address_facts("first", kSomeTime);
  facts.trusted = parse_json(R"({"certname": "a", "extensions": {"pp_role": "web"}})");
  store->put_facts(facts);
  store->deactivate("a");
  CHECK(store->find_trusted("a") == facts.trusted);
  store->put_facts(address_facts("second", epoch_millis()));
  CHECK(store->find_trusted("a") == facts.trusted);
  CHECK(store->fact_by_node("trusted").get("a") == facts.trusted);
}

TEST_CASE("the write queue holds no secret, and gives collectors what the store would have") {
  const ScratchStore direct;
  const ScratchStore store;
  const Value secret = Value::make<Sensitive>(Value::string("hunter2"));
  CatalogResource offered = sample_resource("Host", "h", R"({"map": {"b": 1, "a": 2}})", true);
  offered.set(Symbol("top"), secret);
  offered.set(Symbol("nested"), Value::array({secret}));
  offered.set(Symbol("later"), from_rich_data(parse_json(R"({"__ptype": "Deferred", "name": "f", "arguments": [1]})")));
  CatalogResource own = offered;
  own.title = "own";
  own.exported = false;
  const Catalog catalog = sample_catalog("a", {own, offered});
  direct->put_catalog(catalog);

  const WriteQueue queue = scratch_queue(store);
  CHECK(queue.empty());
  queue.put_catalog(catalog, "");
  queue.put_facts({.node = "a", .facts = Value::hash(Hash().set("ip", Value::string("new")).set("key", secret))});
  queue.put_facts(address_facts("old", kSomeTime));
  queue.put_facts({.node = "cleaned", .facts = Value::hash()});
  queue.forget("cleaned");
  const std::vector<std::string> names = list_directory(store.directory.path("var/store_queue"));
  CHECK(names.size() == 2);
  for (const std::string& name : names)
    CHECK(!contains(read_file(store.directory.path("var/store_queue/" + name)), "hunter2"));

  Store unreachable(store.directory.put("file") + "/store", StoreAccess::Write);
  CHECK(thrown_name([&] { queue.drain(unreachable); }) == "store-unavailable");
  CHECK(queue.drain(*store) == 2);
  CHECK(queue.empty());
  CHECK(stored_address(store) == "new");
  const ExportedResource expected = direct->exported("Host", {}, "b").at(0);
  const ExportedResource found = store->exported("Host", {}, "b").at(0);
  CHECK(to_json(found.parameters) == to_json(expected.parameters));
  CHECK(found.withheld == expected.withheld);
}

}  // namespace bunraku
