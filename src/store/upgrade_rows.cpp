// What an upgrade from version 2 must work out in C++. It holds a page of nodes at a time.

#include <fmt/core.h>

#include <unordered_map>

#include "catalog/schema.h"
#include "store/catalog_edges.h"
#include "store/documents.h"
#include "store/fact_index.h"
#include "store/packages.h"
#include "store/rows.h"
#include "store/upgrade.h"
#include "support/error.h"
#include "support/log.h"
#include "value/json.h"

namespace bunraku {
namespace {

/// Calls `visit`, which may use the database, with the id, name and `column` of each node that has a row in `table`.
void each_node_in(Database& database, std::string_view table, std::string_view column,
                  FunctionRef<void(const Database::Row&)> visit) {
  const std::string sql = fmt::format(
      "SELECT id, certname, {} FROM {} JOIN nodes ON id = node_id WHERE node_id > $1 ORDER BY node_id LIMIT 100",
      column, table);
  size_t done = 0;
  for (std::vector<Database::Row> page = database.rows(sql, {Value::integer(0)}); !page.empty();
       page = database.rows(sql, {page.back().front()})) {
    for (const Database::Row& row : page) visit(row);
    done += page.size();
    log::show_progress(fmt::format("Upgrading {}: {} rows", table, done));
  }
  log::show_progress("");
}

/// Version 2 kept the list of packages as a fact.
void move_packages(Database& database, const Value& node_id, Hash facts, const Array& packages) {
  update_packages(database, node_id, packages);
  facts.erase("trusted");
  database.execute("UPDATE factsets SET facts_document = $2 WHERE node_id = $1",
                   {node_id, Value::string(to_json(Value::hash(std::move(facts))))});
  database.execute("DELETE FROM facts WHERE node_id = $1 AND name = $2", {node_id, Value::string(kPackagesFact)});
}

void upgrade_factsets(Database& database) {
  FactIndexBuilder index(database);
  each_node_in(database, "factsets", "facts_environment", [&](const Database::Row& node) {
    Hash facts = searchable_facts(database, node[0]);
    const bool lists_packages = facts.contains(kPackagesFact);
    const Array packages = take_packages(facts);
    if (lists_packages) move_packages(database, node[0], facts, packages);
    database.execute("UPDATE factsets SET facts_hash = $2 WHERE node_id = $1",
                     {node[0], Value::string(facts_hash(node[1].as_string(), node[2].string_or(), facts, packages))});
    index.add(node[0], facts);
  });
  index.finish();
}

/// Rows of `resources`, with only the parameters that edges come from. Most are shared by many catalogs.
class ResourceOutlines {
 public:
  struct Outline {
    CatalogResource resource;
    std::string digest;
  };

  /// Makes `at` know these ids, and perhaps forget others.
  void load(Database& database, const Array& ids) {
    constexpr size_t kMostKept = 50'000;
    if (outlines_.size() > kMostKept) outlines_.clear();
    Array missing = ids;
    std::erase_if(missing, [&](const Value& id) { return outlines_.contains(id.as_integer()); });
    if (missing.empty()) return;
    database.each_row(fmt::format("SELECT id, digest, type, title, exported, parameters FROM resources WHERE id IN {}",
                                  json_integers(database)),
                      {json_column(Value::array(std::move(missing)))},
                      [&](const Database::Row& row) { outlines_.emplace(row[0].as_integer(), outline_in(row)); });
  }

  const Outline& at(const Value& id) const {
    const auto found = outlines_.find(id.as_integer());
    if (found == outlines_.end())
      throw Error("store-failed", "the store is damaged: a catalog has resource {}, which is missing", id.as_integer());
    return found->second;
  }

 private:
  static Outline outline_in(const Database::Row& row) {
    CatalogResource resource{
        .type = Symbol(row[2].as_string()), .title = row[3].string_or(), .exported = row[4].truthy()};
    const Value parameters = column_json(row[5]);
    for (const auto& [name, value] : parameters.as_hash()) {
      if (name == "alias" || is_relationship_parameter(name.as_string()))
        resource.parameters.push_back({Symbol(name.as_string()), value});
    }
    return {std::move(resource), row[1].string_or()};
  }

  std::unordered_map<int64_t, Outline> outlines_;
};

void upgrade_catalogs(Database& database) {
  ResourceOutlines outlines;
  each_node_in(database, "catalogs", "layout", [&](const Database::Row& node) {
    const Value layout = column_json(node[2]);
    const Array ids = layout.get("order").array_or_empty();
    outlines.load(database, ids);
    Catalog catalog{.edges = containment_in_layout(layout)};
    CatalogDetails details;
    std::vector<std::string> digests;
    for (const Value& id : ids) {
      const ResourceOutlines::Outline& outline = outlines.at(id);
      const ResourceId added = catalog.add(outline.resource);
      // Version 2 does not say which of its own exports a node collects. Few are, and its next catalog will tell.
      if (outline.resource.exported) details.uncollected.push_back(added);
      digests.push_back(outline.digest);
    }
    const std::vector<CatalogEdge> edges = all_edges(catalog, details);
    database.execute(
        "UPDATE catalogs SET catalog_hash = $2, all_edges = $3 WHERE node_id = $1",
        {node[0], Value::string(catalog_hash(node[1].as_string(), digests, edges)), edges_column(edges, ids)});
  });
}

}  // namespace

void shorten_overlong_labels(Database& database) {
  constexpr size_t kMostBytesInCharacter = 4;
  const auto shorten = [&](std::string_view table, std::string_view column) {
    const std::string overlong = fmt::format("octet_length({}) > {}", column, kLongestReportLabel);
    if (!database.first_row(fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 1", table, overlong))) return;
    // This writes the table anew. After an UPDATE, an index made in the same transaction would get the old rows too.
    const std::string shortened = fmt::format("CASE WHEN {0} THEN left({1}, {2}) ELSE {1} END", overlong, column,
                                              kLongestReportLabel / kMostBytesInCharacter);
    database.execute(
        in_dialect(database, fmt::format("ALTER TABLE {} ALTER {} TYPE {{text}} USING {}", table, column, shortened)));
  };
  for (const std::string_view label : kReportLabels) shorten("reports", label);
  for (const std::string_view column : {"facts_environment", "catalog_environment"}) shorten("nodes", column);
}

void work_out_additions(Database& database) {
  upgrade_factsets(database);
  upgrade_catalogs(database);
}

}  // namespace bunraku
