// The part of Store that keeps catalogs.

#include <fmt/core.h>

#include <algorithm>

#include "catalog/wire.h"
#include "store/catalog_edges.h"
#include "store/documents.h"
#include "store/rows.h"
#include "store/store.h"
#include "support/digest.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/nested.h"
#include "value/rich_data.h"

namespace bunraku {
namespace {

/// Enough of SHA-256 that no two resources meet, by chance or by design.
constexpr size_t kResourceDigestBytes = 24;

/// A resource as the columns of its row.
struct ResourceRow {
  const CatalogResource* resource;
  std::string tags;
  std::string parameters;
  std::string export_json;
  std::string digest;
};

/// PuppetDB hands a collector a string in place of a Deferred, Binary or other rich value, and nothing in place of a
/// Sensitive one. We keep the first kind as it is, and name the second so that the collector can refuse.
std::string export_json(const CatalogResource& resource, const Hash& stored) {
  Hash parameters;
  Array withheld;
  for (const auto& [name, value] : resource.parameters) {
    const Value data = to_rich_data(references_as_text(value), resource.reference());
    if (holds_sensitive_data(data)) {
      withheld.push_back(Value::string(name));
    } else {
      parameters.set(name, data == redacted_data(value) ? stored.get(name) : data);
    }
  }
  return to_json(Value::hash({{"title", Value::string(resource.title)},
                              {"parameters", Value::hash(std::move(parameters))},
                              {"withheld", Value::array(std::move(withheld))}}));
}

ResourceRow resource_row(const CatalogResource& resource) {
  const Value parameters = stored_parameters(resource);
  ResourceRow row{.resource = &resource,
                  .tags = storable_json(symbol_names(resource.tags)),
                  .parameters = storable_json(parameters),
                  .export_json = resource.exported ? export_json(resource, parameters.as_hash()) : ""};
  const Location location = resource.location;
  Digest digest(Digest::Algorithm::Sha256);
  digest.update(fmt::format("{}[{}:{}]{}:", resource.type, resource.title.size(), resource.title,
                            location.known() ? location.line() : 0));
  for (const std::string* part : {&row.tags, &row.parameters, &row.export_json}) digest.update(*part);
  if (location.known()) digest.update(location.path());
  row.digest = base64_encode(digest.finish_bytes().substr(0, kResourceDigestBytes));
  return row;
}

Database::Row resource_columns(const ResourceRow& row) {
  const CatalogResource& resource = *row.resource;
  const Value type = Value::string(resource.type);
  const Value title = Value::string(resource.title);
  const std::string identity = fmt::format("[{},{},{}]", storable_json(type), storable_json(title), row.parameters);
  const bool located = resource.location.known();
  return {Value::string(row.digest),
          type,
          title,
          Value::boolean(resource.exported),
          Value::string(hex_digest(Digest::Algorithm::Sha1, identity)),
          located ? Value::string_or_undef(resource.location.path()) : Value(),
          resource.location.line() != 0 ? Value::integer(resource.location.line()) : Value(),
          Value::string(row.tags),
          Value::string(row.parameters),
          Value::string_or_undef(row.export_json)};
}

/// Adds to `ids` those of `rows` that are in the table, and returns the others.
std::vector<const ResourceRow*> look_up_resources(Database& database, std::vector<const ResourceRow*> rows,
                                                  StringMap<Value>& ids) {
  if (rows.empty()) return rows;
  const Value digests = array_from(rows, [](const ResourceRow* row) { return Value::string(row->digest); });
  database.each_row(fmt::format("SELECT digest, id FROM resources WHERE digest IN {}", json_strings(database)),
                    {json_column(digests)},
                    [&](const Database::Row& found) { ids.emplace(found[0].as_string(), found[1]); });
  std::erase_if(rows, [&](const ResourceRow* row) { return ids.contains(row->digest); });
  return rows;
}

/// The id of each row, in order. Those that no catalog has had are added.
Value resource_ids(Database& database, const std::vector<ResourceRow>& rows) {
  database.lock(kResourcesLock, true);
  auto missing = vector_of<const ResourceRow*>(rows, [](const ResourceRow& row) { return &row; });
  // Writers that add in one order cannot deadlock.
  std::ranges::sort(missing, {}, &ResourceRow::digest);
  StringMap<Value> ids;
  missing = look_up_resources(database, std::move(missing), ids);
  const auto added = vector_of<Database::Row>(missing, [](const ResourceRow* row) { return resource_columns(*row); });
  database.insert(
      "INSERT INTO resources (digest, type, title, exported, resource, file, line, tags, parameters, export)", added,
      "ON CONFLICT (digest) DO NOTHING");
  look_up_resources(database, std::move(missing), ids);
  return array_from(rows, [&](const ResourceRow& row) { return ids.at(row.digest); });
}

/// Makes `wanted` the node's values of `column` in a table of two columns, touching only the rows that differ.
void update_members(Database& database, std::string_view table, std::string_view column, const Value& node_id,
                    const Array& wanted) {
  Hash stays;
  database.each_row(fmt::format("SELECT {} FROM {} WHERE node_id = $1", column, table), {node_id},
                    [&](const Database::Row& row) { stays.set(row[0], Value::boolean(false)); });
  std::vector<Database::Row> added;
  for (const Value& member : wanted) {
    if (!stays.contains(member)) added.push_back({node_id, member});
    stays.set(member, Value::boolean(true));
  }
  database.insert(fmt::format("INSERT INTO {} (node_id, {})", table, column), added);
  Array gone;
  for (const auto& [member, kept] : stays) {
    if (!kept.truthy()) gone.push_back(member);
  }
  if (gone.empty()) return;
  const std::string_view list = gone.front().is_string() ? json_strings(database) : json_integers(database);
  database.execute(fmt::format("DELETE FROM {} WHERE {} IN {} AND node_id = $2", table, column, list),
                   {json_column(Value::array(std::move(gone))), node_id});
}

/// `Catalog::classes` has the node definition's name as well, and so the resources are asked.
Array class_names(const Catalog& catalog) {
  Array names;
  for (const CatalogResource& resource : catalog.resources) {
    if (resource.type == "Class") names.push_back(Value::string(ascii_lower(resource.title)));
  }
  return names;
}

Hash catalog_layout(const Catalog& catalog) {
  Array edges;
  for (const ContainmentEdge& edge : catalog.edges) {
    for (const ResourceId end : {edge.container, edge.member})
      edges.push_back(Value::integer(static_cast<int64_t>(end)));
  }
  return {{"tags", symbol_names(catalog.tags)},
          {"classes", Value::strings(catalog.classes)},
          {"code_id", Value::string(catalog.code_id)},
          {"edges", Value::array(std::move(edges))}};
}

/// `row` has the id, type, title, exported, file, line, tags and parameters.
CatalogResource resource_in_row(const Database::Row& row) {
  CatalogResource resource{.type = Symbol(row[1].as_string()),
                           .title = row[2].string_or(),
                           .exported = row[3].truthy(),
                           .tags = symbols_in(column_json(row[6]))};
  if (row[5].is_integer())
    resource.location = location_at_line(row[4].string_or(), static_cast<int>(row[5].as_integer()));
  // The second reading puts the keys in one order for both databases.
  const Value parameters = column_json(json_column(column_json(row[7])));
  for (const auto& [name, value] : parameters.as_hash())
    resource.parameters.push_back({Symbol(name.as_string()), value});
  return resource;
}

void read_laid_out(Database& database, const Value& node_id, const Value& layout, Catalog& catalog) {
  const std::vector<Database::Row> rows = database.rows(
      "SELECT id, type, title, exported, file, line, tags, parameters FROM catalog_resources "
      "JOIN resources ON id = resource_id WHERE node_id = $1",
      {node_id});
  std::unordered_map<int64_t, const Database::Row*> by_id;
  for (const Database::Row& row : rows) by_id.emplace(row[0].as_integer(), &row);
  const Value order = layout.get("order");
  for (const Value& id : order.as_array()) catalog.add(resource_in_row(*by_id.at(id.as_integer())));
  catalog.edges = containment_in_layout(layout);
  catalog.tags = symbols_in(layout.get("tags"));
  catalog.classes = listed_strings(layout.get("classes"));
  catalog.code_id = layout.get("code_id").string_or();
}

void write_catalog_contents(Database& db, const Value& id, const Catalog& catalog, const CatalogDetails& details,
                            const Value& digest) {
  const auto rows = vector_of<ResourceRow>(catalog.resources, resource_row);
  const Value order = resource_ids(db, rows);
  update_members(db, "catalog_resources", "resource_id", id, order.as_array());
  db.execute("UPDATE nodes SET resource_count = $2 WHERE id = $1", {id, Value::integer(std::ssize(order.as_array()))});
  update_members(db, "catalog_classes", "name", id, class_names(catalog));
  const std::vector<CatalogEdge> edges = all_edges(catalog, details);
  db.execute(
      "INSERT INTO catalogs (node_id, catalog_digest, layout, catalog_hash, all_edges) VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (node_id) DO UPDATE SET catalog_digest = excluded.catalog_digest, layout = excluded.layout, "
      "catalog_hash = excluded.catalog_hash, all_edges = excluded.all_edges",
      {id, digest, json_column(Value::hash(catalog_layout(catalog).set("order", order))),
       Value::string(catalog_hash(catalog.name, strings_of(rows, &ResourceRow::digest), edges)),
       edges_column(edges, order.as_array())});
}

}  // namespace

void Store::put_catalog(const Catalog& catalog, std::string_view transaction_uuid, EpochMillis time, Sender sender,
                        const CatalogDetails& details) {
  const Value digest = Value::string(catalog_digest(catalog, details));
  const std::string producer = details.producer.value_or(producer_);
  write_node(catalog.name, time, sender, [&](Database& db, const NodeRow& node) {
    if (is_outdated(time, node.catalog_time)) return;
    db.execute(
        "UPDATE nodes SET catalog_timestamp = $2, catalog_environment = $3, catalog_version = $4, catalog_uuid = $5, "
        "catalog_producer = $6, catalog_transaction_uuid = $7, catalog_job_id = $8, catalog_code_id = $9 WHERE id = $1",
        {node.id, time_column(time), Value::string_or_undef(catalog.environment),
         Value::string(ruby_to_s(catalog.version)), Value::string_or_undef(catalog.uuid),
         Value::string_or_undef(producer), Value::string_or_undef(transaction_uuid),
         Value::string_or_undef(details.job_id), Value::string_or_undef(catalog.code_id)});
    note_names(db, catalog.environment, producer);
    // Most catalogs are the same as the last.
    if (db.first_row("SELECT 1 FROM catalogs WHERE node_id = $1 AND catalog_digest = $2", {node.id, digest})) return;
    write_catalog_contents(db, node.id, catalog, details, digest);
  });
}

void Store::put_catalog_inputs(const CatalogInputs& inputs, Sender sender) {
  write_node(inputs.node, inputs.time, sender, [&](Database& db, const NodeRow& node) {
    const auto last = db.first_row("SELECT producer_timestamp FROM catalog_inputs WHERE node_id = $1", {node.id});
    if (last && is_outdated(inputs.time, column_time(last->front()))) return;
    db.execute(
        "INSERT INTO catalog_inputs VALUES ($1, $2, $3, $4) ON CONFLICT (node_id) DO UPDATE SET "
        "catalog_uuid = excluded.catalog_uuid, producer_timestamp = excluded.producer_timestamp, "
        "inputs = excluded.inputs",
        {node.id, Value::string(inputs.catalog_uuid), time_column(inputs.time), json_column(inputs.inputs)});
  });
}

std::optional<Catalog> Store::find_catalog(std::string_view node) {
  Database& db = database();
  std::optional<Catalog> catalog;
  db.read([&] {
    catalog.reset();
    const auto row = db.first_row(fmt::format("SELECT id, layout, catalog_environment, catalog_version, catalog_uuid "
                                              "FROM nodes n JOIN catalogs ON node_id = id WHERE certname = $1 AND {}",
                                              kActiveNode),
                                  {Value::string(node)});
    if (!row) return;
    catalog = Catalog{.name = std::string(node),
                      .environment = row->at(2).string_or(),
                      .version = row->at(3),
                      .uuid = row->at(4).string_or()};
    read_laid_out(db, row->at(0), column_json(row->at(1)), *catalog);
  });
  return catalog;
}

std::vector<std::string> Store::nodes_with_class(std::string_view name) {
  std::vector<std::string> names;
  database().each_row(fmt::format("SELECT certname FROM catalog_classes JOIN nodes n ON n.id = node_id "
                                  "WHERE name = $1 AND {} ORDER BY certname",
                                  kActiveNode),
                      {Value::string(name)}, [&](const Database::Row& row) { names.push_back(row[0].string_or()); });
  return names;
}

}  // namespace bunraku
