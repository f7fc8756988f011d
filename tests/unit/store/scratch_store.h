#pragma once

#include "catalog/catalog.h"
#include "scratch_directory.h"
#include "store/rows.h"
#include "store/store.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {

constexpr EpochMillis kDay = 86'400'000;
constexpr EpochMillis kSomeTime = 1'700'000'000'000;

/// A store that does not exist yet: a file, or a new schema of the database whose URL is in BUNRAKU_TEST_POSTGRESQL.
/// tests/scripts/store.sh runs these tests with that.
class ScratchStore {
 public:
  ScratchStore() : location(directory.path("var/store.sqlite3")) {
    if (const auto url = environment_variable("BUNRAKU_TEST_POSTGRESQL")) {
      const std::string schema = "test_" + replace_all(new_uuid(), "-", "");
      open_database(*url, StoreAccess::Write)->execute("CREATE SCHEMA " + schema);
      location = *url + "?options=-csearch_path%3D" + schema;
    }
    writer_ = open(StoreAccess::Write);
  }

  std::unique_ptr<Store> open(StoreAccess access) const { return std::make_unique<Store>(location, access); }
  Store* operator->() const { return writer_.get(); }
  Store& operator*() const { return *writer_; }

  /// A connection of its own to the tables.
  std::unique_ptr<Database> database() const {
    writer_->open();
    return open_database(location, StoreAccess::Write);
  }
  int64_t count(std::string_view rows) const {
    return single_integer(*database(), fmt::format("SELECT count(*) FROM {}", rows));
  }
  /// Between spaces.
  std::string active_nodes() const {
    std::vector<std::string> names;
    for (const NodeStatus& node : writer_->nodes()) names.push_back(node.name);
    return join(names, " ");
  }
  /// Each as "SOURCE RELATIONSHIP TARGET", by the resources' titles.
  std::string edges_of(std::string_view node) const {
    const std::unique_ptr<Database> tables = database();
    const auto title = [&](const Value& id) {
      return tables->rows("SELECT title FROM resources WHERE id = $1", {id}).at(0).at(0).string_or();
    };
    const auto rows = tables->rows("SELECT all_edges FROM catalogs JOIN nodes ON id = node_id WHERE certname = $1",
                                   {Value::string(node)});
    std::vector<std::string> edges;
    for (const Value& edge : column_json(rows.at(0).at(0)).array_or_empty()) {
      const Array& parts = edge.as_array();
      edges.push_back(fmt::format("{} {} {}", title(parts[0]), kRelationships[parts[2].as_integer()], title(parts[1])));
    }
    return join(edges, ", ");
  }
  void put_facts(std::string node, std::string_view json, EpochMillis time = kSomeTime) const {
    writer_->put_facts({.node = std::move(node), .environment = "production", .facts = parse_json(json), .time = time});
  }

  ScratchDirectory directory;
  std::string location;

 private:
  std::unique_ptr<Store> writer_;
};

inline CatalogResource sample_resource(std::string_view type, std::string title, std::string_view parameters = "{}",
                                       bool exported = false) {
  CatalogResource resource{
      .type = Symbol(type), .title = std::move(title), .exported = exported, .tags = {Symbol(ascii_lower(type))}};
  const Value data = parse_json(parameters);
  for (const auto& [name, value] : data.as_hash()) resource.set(Symbol(name.as_string()), value);
  return resource;
}

inline Catalog sample_catalog(std::string node, std::vector<CatalogResource> resources) {
  return {.name = std::move(node),
          .environment = "production",
          .version = Value::integer(1),
          .resources = std::move(resources)};
}

/// `run` tells one report of a node from another.
inline Value sample_report(std::string_view node, int run, std::string_view status = "changed") {
  Hash report = parse_json(R"({
    "time": "2023-11-14T23:13:20.123456789+01:00", "environment": "production", "noop": false, "report_format": 12,
    "logs": [{"level": "notice", "message": "created", "source": "Puppet", "tags": ["notice"], "line": null}],
    "metrics": {"time": {"name": "time", "values": [["total", "Total", 2.5]]}},
    "resource_statuses": {
      "File[/a]": {"resource_type": "File", "title": "/a", "containment_path": ["Stage[main]", "Web", "Site[x]", "File[/a]"],
                   "events": [{"status": "success", "property": "mode", "previous_value": "0600", "desired_value": ["0644"]}]},
      "File[/b]": {"resource_type": "File", "title": "/b", "events": []},
      "Exec[c]": {"resource_type": "Exec", "title": "c", "skipped": true, "events": []}}})")
                    .as_hash();
  report.set("host", Value::string(node)).set("status", Value::string(status));
  return Value::hash(report.set("transaction_uuid", Value::string(std::to_string(run))));
}

}  // namespace bunraku
