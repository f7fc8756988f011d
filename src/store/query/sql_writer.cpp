#include "store/query/sql_writer.h"

#include <fmt/core.h>

#include "store/fact_index.h"
#include "store/rows.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku::pql {
namespace {

constexpr DialectForm kMarks[] = {
    {"{items}", "json_each", "jsonb_array_elements"},
    {"{length}", "json_array_length", "jsonb_array_length"},
    {"{json}", "TEXT", "jsonb"},
    {"{bytewise}", "", "COLLATE \"C\""},
    // It keeps SQLite from using an index of the column that follows.
    {"{+}", "+", ""},
    // One step through the index for each name, however many nodes have it.
    {"{fact names}",
     "(WITH RECURSIVE names (name) AS (SELECT min(name) FROM facts UNION ALL "
     "SELECT (SELECT min(name) FROM facts WHERE name > names.name) FROM names WHERE name IS NOT NULL) "
     "SELECT name FROM names WHERE name IS NOT NULL)"},
    // What is neither an array nor an object in the fact `f`: its Path as `key`, and its `value`.
    {"{leaves}", "json_each(pql_leaves(f.value, f.name))",
     "LATERAL (WITH RECURSIVE walk (path, value) AS (SELECT jsonb_build_array(f.name), f.value UNION ALL "
     "SELECT walk.path || step.key, step.value FROM walk, LATERAL (SELECT to_jsonb(key), value "
     "FROM jsonb_each(CASE WHEN jsonb_typeof(walk.value) = 'object' THEN walk.value END) UNION ALL "
     "SELECT to_jsonb(place - 1), value "
     "FROM jsonb_array_elements(CASE WHEN jsonb_typeof(walk.value) = 'array' THEN walk.value END) "
     "WITH ORDINALITY item (value, place)) step (key, value)) SELECT path::text COLLATE \"C\" AS key, value "
     "FROM walk WHERE jsonb_typeof(value) NOT IN ('object', 'array'))"},
};

std::string relationship_cases() {
  std::vector<std::string> cases;
  for (const std::string_view name : kRelationships)
    cases.push_back(fmt::format("WHEN {} THEN '{}'", cases.size(), name));
  return join(cases, " ");
}

}  // namespace

std::string SqlWriter::without_marks(std::string sql) const {
  return replace_all(with_forms(kMarks, sqlite_, std::move(sql)), "{relationships}", relationship_cases());
}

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

std::string SqlWriter::path(const Value& steps) { return for_dialect("{0}", "{0}::text", json(steps)); }

std::string SqlWriter::paths(const Value& list) {
  return for_dialect("(SELECT value FROM json_each({0}))", "(SELECT jsonb_array_elements_text({0})::jsonb::text)",
                     json(array_from(list.as_array(), json_column)));
}

std::string SqlWriter::fact(std::string_view node_id, const Value& name) {
  return fmt::format("(SELECT value FROM facts WHERE node_id = {} AND name = {})", node_id, scalar(name));
}

std::string SqlWriter::nodes_by_scan(const Value& name, std::string_view test) {
  return fmt::format("SELECT node_id FROM facts scanned WHERE name = {} AND {}", scalar(name), test);
}

std::string SqlWriter::nodes_by_index(const Array& terms, const Value& name, std::string_view test) {
  // PostgreSQL plans better for values that it can see, but a statement may have only so many.
  constexpr size_t kMostBound = 4;
  const std::string list =
      terms.size() <= kMostBound
          ? join(strings_of(terms, [&](const Value& term) { return scalar(term); }), ", ")
          : for_dialect("SELECT value FROM json_each({0})", "SELECT jsonb_array_elements_text({0})::bigint",
                        json(Value::array(terms)));
  return nodes_by_terms(list, scalar(name), test);
}

std::string SqlWriter::all_facts(std::string_view node_id) const {
  return fmt::format("(SELECT {} FROM facts WHERE node_id = {})",
                     sqlite_ ? "json_group_object(name, json(value))" : "jsonb_object_agg(name, value)", node_id);
}

std::string SqlWriter::as_json_text(const EntityField& field) const {
  if (is_json(field.type)) return fmt::format("coalesce(CAST({} AS TEXT), 'null')", field.sql);
  if (field.type == FieldType::Boolean) {
    return fmt::format("CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' ELSE 'null' END", field.sql);
  }
  return for_dialect("json_quote({0})", "coalesce(to_json({0})::text, 'null')", field.sql);
}

/// An array of objects, or of arrays if the fields have no names. NULL if there are no rows.
std::string SqlWriter::children(const Children& rows) const {
  const bool named = !rows.fields[0].name.empty();
  std::string item;
  for (const EntityField& field : rows.fields) {
    const std::string_view first = named ? "{" : "[";
    item += fmt::format("'{}{}' || {} || ", item.empty() ? first : ",", named ? fmt::format("\"{}\":", field.name) : "",
                        as_json_text(field));
  }
  return fmt::format("(SELECT '[' || {}(item, ',') || ']' FROM (SELECT {}'{}' AS item FROM {}) listed)",
                     sqlite_ ? "group_concat" : "string_agg", item, named ? "}" : "]", rows.rest);
}

std::string SqlWriter::attachment(const EntityField& field) const {
  std::string data = field.children != nullptr ? children(*field.children) : std::string(field.sql);
  if (field.href.empty()) return fmt::format("coalesce({}, '[]')", data);
  const std::string href = fmt::format("'/pdb/query/v4' || {}", field.href);
  return fmt::format(R"('{{"data":' || coalesce({}, 'null') || ',"href":' || {} || '}}')", data,
                     as_json_text({.type = FieldType::String, .sql = href}));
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

std::string SqlWriter::type_name(std::string_view json) const {
  return for_dialect("pql_type({0})", "jsonb_typeof({0})", json);
}

std::string SqlWriter::formatted_time(std::string_view time, const Value& format) {
  return for_dialect("pql_format_time({0}, {1})", "(to_char({0}::timestamptz AT TIME ZONE 'UTC', {1}) COLLATE \"C\")",
                     time, scalar(format));
}

std::string SqlWriter::formatted_number(std::string_view number, const Value& format) {
  return for_dialect("pql_format_number({0}, {1})", "(to_char({0}, {1}) COLLATE \"C\")", number, scalar(format));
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
