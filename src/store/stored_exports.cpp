// The part of Store that answers collectors.

#include <fmt/core.h>

#include "store/query/sql_writer.h"
#include "store/rows.h"
#include "store/store.h"
#include "store/stored_secrets.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku {
namespace {

std::string export_equality(const ExportFilter& filter, pql::SqlWriter& sql) {
  if (filter.field != "title" && filter.field != "tag") {
    const Value path[] = {Value::string(filter.field)};
    return fmt::format("coalesce({}, FALSE)", sql.equals(sql.member("r.parameters", path, false), filter.value));
  }
  if (!filter.value.is_string()) return "FALSE";
  return filter.field == "tag" ? sql.has_string("r.tags", filter.value) : "r.title = " + sql.scalar(filter.value);
}

/// A condition on `resources r`, which is never NULL.
std::string export_condition(const ExportFilter& filter, pql::SqlWriter& sql) {
  using enum ExportFilter::Test;
  if (filter.test == Equal) return export_equality(filter, sql);
  if (filter.test == NotEqual) return fmt::format("NOT ({})", export_equality(filter, sql));
  if (filter.operands.empty()) return filter.test == All ? "TRUE" : "FALSE";
  check_stack();
  const auto operands =
      strings_of(filter.operands, [&](const ExportFilter& one) { return export_condition(one, sql); });
  return fmt::format("({})", join(operands, filter.test == All ? " AND " : " OR "));
}

ExportedResource export_in_row(const Database::Row& row) {
  const Value data = column_json(row[1]);
  const bool is_tagged = contains(row[2].string_or(), kDecryptedTagPrefix);
  return {.node = row[0].string_or(),
          .title = data.get("title").string_or(),
          .parameters = data.get("parameters"),
          .withheld = listed_strings(data.get("withheld")),
          .decrypted = decrypted_parameters(is_tagged ? column_json(row[2]) : Value())};
}

}  // namespace

std::vector<ExportedResource> Store::exported(std::string_view type, const ExportFilter& filter,
                                              std::string_view asker) {
  Database& db = database();
  if (!database_)
    log::warning_once("no store",
                      fmt::format("there is no store at {}, so no other node's exports are collected", location_));
  pql::SqlWriter writer(db.dialect());
  // CROSS JOIN holds SQLite to this order of tables.
  const std::string sql = fmt::format(
      "SELECT n.certname, r.export, r.tags FROM resources r CROSS JOIN catalog_resources c CROSS JOIN nodes n "
      "WHERE c.resource_id = r.id AND n.id = c.node_id AND r.exported AND r.type = {} AND n.certname <> {} "
      "AND {} AND {} ORDER BY n.certname, r.title",
      writer.scalar(Value::string(type)), writer.scalar(Value::string(asker)), kActiveNode,
      export_condition(filter, writer));
  std::vector<ExportedResource> found;
  db.each_row(sql, writer.parameters(), [&](const Database::Row& row) { found.push_back(export_in_row(row)); });
  add_ciphertexts(*this, found);
  return found;
}

}  // namespace bunraku
