#include "store/query/answers.h"

#include <fmt/core.h>

#include "store/query/jsonb.h"
#include "store/rows.h"
#include "store/store.h"
#include "support/error.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace pql {
namespace {

constexpr size_t kMostAnswerBytes = size_t{512} << 20;

/// PostgreSQL adds up decimals exactly and SQLite does not, so the digits in which they may differ are dropped.
Value without_rounding_error(const Value& number) {
  return number.is_float() ? Value::floating(leading_float(fmt::format("{:.15g}", number.as_number()))) : number;
}

bool is_json_text(FieldType type) { return is_json(type) || type == FieldType::Path || type == FieldType::Attachment; }

/// Calls `use` with the tree.
template <class Use>
void with_tree(const QuerySource& source, const Use& use) {
  if (const auto* text = std::get_if<std::string_view>(&source)) {
    use(parse(*text));
  } else {
    use(*std::get<const Query*>(source));
  }
}

}  // namespace

Value AnswerRow::field(size_t column) const {
  const Value& stored = row_[column];
  const FieldType type = statement_.outputs[column].type;
  if (stored.is_undef()) return stored;
  if (type == FieldType::Boolean && stored.is_integer()) return Value::boolean(stored.as_integer() != 0);
  if (statement_.outputs[column].added_up) return without_rounding_error(stored);
  return is_json_text(type) ? read_jsonb(stored.as_string()) : stored;
}

Value AnswerRow::to_value() const {
  Hash fields;
  fields.reserve(row_.size());
  for (size_t i = 0; i < row_.size(); ++i) fields.set(statement_.outputs[i].key, field(i));
  return Value::hash(std::move(fields));
}

void AnswerRow::append_field(std::string& json, size_t column) const {
  const Value& stored = row_[column];
  const FieldType type = statement_.outputs[column].type;
  if (!stored.is_string()) {
    append_json(json, field(column));
  } else if (type == FieldType::Attachment) {
    json += stored.as_string();
  } else if (is_json_text(type)) {
    // A manifest may loop over a hash that came over HTTP, so its keys keep PuppetDB's order.
    append_jsonb(json, stored.as_string());
  } else {
    append_json(json, stored);
  }
}

void AnswerRow::append_object(std::string& json) const {
  for (size_t i = 0; i < row_.size(); ++i) append_field(json += openings_[i], i);
  json += '}';
}

void each_answer_row(Database& database, const Query& query, bool streamed, FunctionRef<void(const AnswerRow&)> visit) {
  const Statement statement = translate(query, database.dialect(), streamed ? INT64_MAX : kMostRows + 1);
  std::vector<std::string> openings;
  openings.reserve(statement.outputs.size());
  for (const Output& output : statement.outputs)
    openings.push_back((openings.empty() ? "{" : ",") + to_json(output.key) + ":");
  int64_t rows = 0;
  size_t bytes = 0;
  database.each_row(statement.sql, statement.parameters, [&](const Database::Row& row) {
    for (const Value& column : row) bytes += sizeof(Value) + (column.is_string() ? column.as_string().size() : 0);
    if (!streamed && (++rows > kMostRows || bytes > kMostAnswerBytes)) {
      throw Error("query-too-large", "the answer has more than {} rows or {} MiB", kMostRows, kMostAnswerBytes >> 20)
          .note("ask for fewer fields or rows, or for one page at a time with 'limit' and 'offset'");
    }
    visit({statement, openings, row});
  });
}

int64_t count_answer_rows(Database& database, const Query& query) {
  const Statement statement = translate_count(query, database.dialect());
  return single_integer(database, statement.sql, statement.parameters);
}

void ArrayWriter::add(FunctionRef<void(std::string&)> write) {
  out_ += std::exchange(empty_, false) ? '[' : ',';
  if (pretty_) {
    std::string item;
    write(item);
    out_ += replace_all("\n" + pretty_json(item), "\n", "\n  ");
  } else {
    write(out_);
  }
  if (drain_ && out_.size() > kDrainBytes) drain_();
}

void ArrayWriter::finish() { out_ += empty_ ? "[]" : pretty_ ? "\n]" : "]"; }

std::string pretty_json(std::string_view json) { return to_pretty_json(column_json(Value::string(json))); }

}  // namespace pql

Value Store::answer(const QuerySource& query) {
  Array rows;
  pql::with_tree(query, [&](const pql::Query& tree) {
    pql::each_answer_row(database(), tree, false, [&](const pql::AnswerRow& row) { rows.push_back(row.to_value()); });
  });
  return Value::array(std::move(rows));
}

std::string Store::answer_as_json(const QuerySource& query, const std::function<void(std::string_view)>& drain) {
  std::string json;
  const auto pass_on = [&] {
    drain(json);
    json.clear();
  };
  pql::ArrayWriter writer(json, false, drain ? pass_on : std::function<void()>());
  pql::with_tree(query, [&](const pql::Query& tree) {
    pql::each_answer_row(database(), tree, writer.streams(), [&](const pql::AnswerRow& row) {
      writer.add([&](std::string& out) { row.append_object(out); });
    });
  });
  writer.finish();
  return json;
}

void Store::read_tables(double time_limit, FunctionRef<void(Database&)> work) {
  Database& tables = database();
  (database_ ? *database_ : tables).within(time_limit, [&] { work(tables); });
}

}  // namespace bunraku
