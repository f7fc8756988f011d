#include "store/query/sql_writer.h"

#include <fmt/core.h>

#include "store/rows.h"
#include "value/nested.h"

namespace bunraku::pql {

std::string SqlWriter::bind(const Value& value, std::string_view postgresql_type) {
  const Value identity = Value::array({value, Value::string(postgresql_type)});
  if (const Value* known = placeholders_.find(identity)) return known->string_or();
  parameters_.push_back(value);
  std::string placeholder = for_dialect("${0}", "${0}::{1}", std::to_string(parameters_.size()), postgresql_type);
  placeholders_.set(identity, Value::string(placeholder));
  return placeholder;
}

std::string SqlWriter::for_dialect(std::string_view sqlite, std::string_view postgresql, std::string_view first,
                                   std::string_view second) const {
  return fmt::format(fmt::runtime(sqlite_ ? sqlite : postgresql), first, second);
}

std::string SqlWriter::scalar(const Value& value) {
  return bind(value, value.is_string() ? "text" : value.is_integer() ? "bigint" : "float8");
}

std::string SqlWriter::json(const Value& data) { return bind(json_column(data), "jsonb"); }

std::string SqlWriter::strings(const Value& list) {
  return for_dialect("(SELECT value FROM json_each({0}))", "(SELECT jsonb_array_elements_text({0}))", json(list));
}

std::string SqlWriter::numbers(const Value& list) {
  return for_dialect("(SELECT value FROM json_each({0}))", "(SELECT jsonb_array_elements({0})::numeric)", json(list));
}

std::string SqlWriter::keys(const Value& list) {
  return for_dialect("(SELECT pql_key(value) FROM json_each({0}))", "(SELECT jsonb_array_elements_text({0})::jsonb)",
                     json(array_from(list.as_array(), json_column)));
}

std::string SqlWriter::fact(std::string_view node_id, const Value& name) {
  return fmt::format("(SELECT value FROM facts WHERE node_id = {} AND name = {})", node_id, scalar(name));
}

std::string SqlWriter::has_fact(std::string_view node_id, const Value& name, std::string_view test) {
  return fmt::format("{} IN (SELECT node_id FROM facts scanned WHERE name = {} AND {})", node_id, scalar(name), test);
}

std::string SqlWriter::all_facts(std::string_view node_id) const {
  return fmt::format("(SELECT {} FROM facts WHERE node_id = {})",
                     sqlite_ ? "json_group_object(name, json(value))" : "jsonb_object_agg(name, value)", node_id);
}

std::string SqlWriter::member(std::string_view json, std::span<const Value> path, bool loosely) {
  std::string sql(json);
  if (path.empty()) return sql;
  if (sqlite_) sql += loosely ? ", 1" : ", 0";
  for (const Value& step : path) {
    sql += for_dialect(", {0}", loosely ? " #> ARRAY[{0}]" : " -> {0}", bind(step, step.is_string() ? "text" : "int"));
  }
  return for_dialect("pql_member({0})", "({0})", sql);
}

std::string SqlWriter::key(std::string_view json) const { return for_dialect("pql_key({0})", "{0}", json); }

std::string SqlWriter::text(std::string_view json) const {
  return for_dialect("pql_text({0})", "({0} #>> '{{}}')", json);
}

std::string SqlWriter::number(std::string_view json) const {
  return for_dialect("pql_number({0})", "CASE WHEN {1} ~ '^-?[0-9]+([.][0-9]+)?$' THEN {1}::numeric END", json,
                     text(json));
}

std::string SqlWriter::is_number(std::string_view json) const {
  return for_dialect("pql_is_number({0})", "jsonb_typeof({0}) = 'number'", json);
}

std::string SqlWriter::equals(std::string_view json, const Value& data) {
  // Only a number has more than one spelling.
  if (!data.is_number() && !data.is_array()) return fmt::format("{} = {}", json, this->json(data));
  return fmt::format("{} = {}", key(json), key(this->json(data)));
}

std::string SqlWriter::contains(std::string_view json, const Value& list) {
  return for_dialect("pql_contains({0}, {1})", "{0} @> {1}", json, this->json(list));
}

std::string SqlWriter::has_string(std::string_view json, const Value& string) {
  return for_dialect("EXISTS (SELECT 1 FROM json_each({0}) item WHERE item.value = {1})", "{0} @> {1}", json,
                     sqlite_ ? scalar(string) : this->json(string));
}

std::string SqlWriter::matches(std::string_view text, const Value& pattern) {
  // In the collation of our columns, `\w` and `(?i)` would know only ASCII.
  return for_dialect("pql_matches({0}, {1})", "{0} COLLATE \"default\" ~ {1}", text, scalar(pattern));
}

std::string SqlWriter::any_matches(std::string_view json, const Value& pattern) {
  return for_dialect("EXISTS (SELECT 1 FROM json_each({0}) item WHERE {1})",
                     "EXISTS (SELECT 1 FROM jsonb_array_elements_text({0}) item WHERE {1})", json,
                     matches("item.value", pattern));
}

}  // namespace bunraku::pql
