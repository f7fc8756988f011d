// The part of SqlStore that answers collectors.

#include <fmt/core.h>

#include "compiler/withholding.h"
#include "store/rows.h"
#include "store/sql_store.h"
#include "store/stored_secrets.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Turns a filter into a condition on `resources r`, which is never NULL.
class ExportCondition {
 public:
  ExportCondition(const Database& database, Array& parameters)
      : sqlite_(is_sqlite(database)), parameters_(parameters) {}

  std::string of(const ExportFilter& filter) {
    using enum ExportFilter::Test;
    if (filter.test == Equal) return equality(filter);
    if (filter.test == NotEqual) return "NOT " + equality(filter);
    if (filter.operands.empty()) return filter.test == All ? "TRUE" : "FALSE";
    check_stack();
    std::vector<std::string> operands;
    operands.reserve(filter.operands.size());
    for (const ExportFilter& operand : filter.operands) operands.push_back(of(operand));
    return fmt::format("({})", join(operands, filter.test == All ? " AND " : " OR "));
  }

 private:
  std::string bind(Value value) {
    parameters_.push_back(std::move(value));
    return placeholders(parameters_.size(), 1);
  }

  std::string equality(const ExportFilter& filter) {
    if (filter.field != "title" && filter.field != "tag") return parameter_equality(filter.field, filter.value);
    if (!filter.value.is_string()) return "FALSE";
    if (filter.field == "title") return fmt::format("(r.title = {})", bind(filter.value));
    if (!sqlite_) return fmt::format("(r.tags @> {}::jsonb)", bind(json_column(filter.value)));
    return fmt::format("EXISTS (SELECT 1 FROM json_each(r.tags) WHERE value = {})", bind(filter.value));
  }

  std::string parameter_equality(std::string_view name, const Value& value) {
    // No parameter has such a name, and SQLite's paths cannot hold it.
    if (contains(name, "\"")) return "FALSE";
    const std::string key = bind(Value::string(sqlite_ ? fmt::format("$.\"{}\"", name) : name));
    if (!sqlite_)
      return fmt::format("coalesce(r.parameters -> {}::text = {}::jsonb, FALSE)", key, bind(json_column(value)));
    if (!value.is_number())
      return fmt::format("coalesce(r.parameters -> {} = {}, FALSE)", key, bind(json_column(value)));
    return fmt::format(
        "coalesce(json_type(r.parameters, {0}) IN ('integer', 'real') AND r.parameters ->> {0} = {1}, FALSE)", key,
        bind(value));
  }

  bool sqlite_;
  Array& parameters_;
};

ExportedResource export_in_row(const Database::Row& row) {
  const Value data = column_json(row[1]);
  const bool is_tagged = contains(column_text(row[2]), kDecryptedTagPrefix);
  return {.node = column_text(row[0]),
          .title = column_text(data.as_hash().get("title")),
          .parameters = data.as_hash().get("parameters"),
          .withheld = listed_strings(data.as_hash().get("withheld")),
          .decrypted = decrypted_parameters(is_tagged ? column_json(row[2]) : Value())};
}

}  // namespace

std::vector<ExportedResource> SqlStore::exported(std::string_view type, const ExportFilter& filter,
                                                 std::string_view asker) {
  Database& db = database();
  if (!database_)
    log::warning_once("no store",
                      fmt::format("there is no store at {}, so no other node's exports are collected", location_));
  Array parameters{Value::string(type), Value::string(asker)};
  // CROSS JOIN holds SQLite to this order of tables.
  const std::string sql = fmt::format(
      "SELECT n.certname, r.export, r.tags FROM resources r CROSS JOIN catalog_resources c CROSS JOIN nodes n "
      "WHERE c.resource_id = r.id AND n.id = c.node_id AND r.exported AND r.type = $1 AND n.certname <> $2 "
      "AND {} AND {} ORDER BY n.certname, r.title",
      kActiveNode, ExportCondition(db, parameters).of(filter));
  std::vector<ExportedResource> found;
  db.each_row(sql, parameters, [&](const Database::Row& row) { found.push_back(export_in_row(row)); });
  add_ciphertexts(*this, found);
  return found;
}

}  // namespace bunraku
