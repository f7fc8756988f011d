// The part of Store that answers queries.

#include <fmt/core.h>

#include <algorithm>

#include "store/query/jsonb.h"
#include "store/query/translation.h"
#include "store/store.h"
#include "support/error.h"
#include "support/number_text.h"
#include "value/json.h"

namespace bunraku {
namespace {

constexpr size_t kMostAnswerBytes = size_t{512} << 20;
constexpr size_t kReportHashSize = 40;

/// PostgreSQL adds up decimals exactly and SQLite does not, so the digits in which they may differ are dropped.
Value without_rounding_error(const Value& number) {
  return number.is_float() ? Value::floating(leading_float(fmt::format("{:.15g}", number.as_number()))) : number;
}

Value field_value(const Value& column, pql::FieldType type) {
  if (column.is_undef()) return column;
  if (type == pql::FieldType::Boolean && column.is_integer()) return Value::boolean(column.as_integer() != 0);
  if (type == pql::FieldType::Number) return without_rounding_error(column);
  return pql::is_json(type) ? pql::read_jsonb(column.as_string()) : column;
}

Value answer_rows(Database& database, const pql::Statement& statement);

Value events_of_report(Database& database, std::string_view hash) {
  const pql::Query query = pql::make_query(
      "events",
      {"status", "timestamp", "resource_type", "resource_title", "property", "corrective_change", "new_value",
       "old_value", "message", "file", "line", "containment_path", "containing_class", "name"},
      {pql::field_is("report", hash), pql::field_is("node_state", "any")});
  const Value events = answer_rows(database, pql::translate(query, database.dialect()));
  return events.as_array().empty() ? Value() : events;
}

/// A report's metrics, logs or events, in PuppetDB's wrapping.
Value report_part(Database& database, const pql::Output& output, std::string_view column) {
  const std::string_view hash = column.substr(0, kReportHashSize);
  const bool events = output.type == pql::FieldType::Events;
  const std::string_view name = events ? "events" : output.key.as_string();
  Hash part{{"data", events ? events_of_report(database, hash) : pql::read_jsonb(column.substr(hash.size()))}};
  return Value::hash(
      std::move(part.set("href", Value::string(fmt::format("/pdb/query/v4/reports/{}/{}", hash, name)))));
}

bool is_report_part(const pql::Output& output) { return !pql::can_be_tested(output.type); }

void each_answer_row(Database& database, const pql::Statement& statement,
                     FunctionRef<void(const Database::Row&)> visit) {
  int64_t rows = 0;
  size_t bytes = 0;
  database.each_row(statement.sql, statement.parameters, [&](const Database::Row& row) {
    for (const Value& column : row) bytes += sizeof(Value) + (column.is_string() ? column.as_string().size() : 0);
    if (++rows > pql::kMostRows || bytes > kMostAnswerBytes) {
      throw Error("query-too-large", "the answer has more than {} rows or {} MiB", pql::kMostRows,
                  kMostAnswerBytes >> 20)
          .note("ask for fewer fields or rows, or for one page at a time with 'limit' and 'offset'");
    }
    visit(row);
  });
}

Value answer_rows(Database& database, const pql::Statement& statement) {
  std::vector<Hash> found;
  each_answer_row(database, statement, [&](const Database::Row& row) {
    Hash& fields = found.emplace_back();
    fields.reserve(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      fields.set(statement.outputs[i].key, field_value(row[i], statement.outputs[i].type));
    }
  });
  // Events take a statement of their own, which has to wait until the first is done.
  for (const pql::Output& output : statement.outputs) {
    if (!is_report_part(output)) continue;
    for (Hash& fields : found)
      fields.set(output.key, report_part(database, output, fields.get(output.key).as_string()));
  }
  Array rows;
  rows.reserve(found.size());
  for (Hash& fields : found) rows.push_back(Value::hash(std::move(fields)));
  return Value::array(std::move(rows));
}

pql::Statement statement_for(const QuerySource& source, const Database& database) {
  if (const auto* text = std::get_if<std::string_view>(&source))
    return pql::translate(pql::parse(*text), database.dialect());
  return pql::translate(*std::get<const pql::Query*>(source), database.dialect());
}

}  // namespace

Value Store::answer(const QuerySource& query) {
  Database& db = database();
  return answer_rows(db, statement_for(query, db));
}

std::string Store::answer_as_json(const QuerySource& query) {
  Database& db = database();
  const pql::Statement statement = statement_for(query, db);
  if (std::ranges::any_of(statement.outputs, is_report_part)) return to_json(answer_rows(db, statement));
  std::vector<std::string> keys;
  keys.reserve(statement.outputs.size());
  for (const pql::Output& output : statement.outputs)
    keys.push_back((keys.empty() ? "{" : ",") + to_json(output.key) + ":");
  std::string json = "[";
  each_answer_row(db, statement, [&](const Database::Row& row) {
    if (json.size() > 1) json += ',';
    for (size_t i = 0; i < row.size(); ++i)
      append_json(json += keys[i], field_value(row[i], statement.outputs[i].type));
    json += '}';
  });
  json += ']';
  return json;
}

}  // namespace bunraku
