#include "store/query/conditions.h"

#include <algorithm>

#include "store/query/patterns.h"
#include "store/rows.h"
#include "support/scoped_value.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::pql {
namespace {

std::optional<EpochMillis> time_in_query(const Value& value) {
  if (value.is_integer()) return value.as_integer();
  if (!value.is_string()) return std::nullopt;
  // A year alone, or a month, means its start.
  constexpr std::string_view kShortest = "0000-01-01";
  const std::string_view text = value.as_string();
  return parse_iso_time(
      fmt::format("{}{}", text, text.size() == 4 || text.size() == 7 ? kShortest.substr(text.size()) : ""));
}

bool is_all_digits(const Value& step) { return is_numeral(step.string_or()); }

std::string is_or_is_not(std::string_view test, bool wanted) {
  return fmt::format("{}({})", wanted ? "" : "NOT ", test);
}

std::string never_unknown(std::string_view test) { return fmt::format("coalesce({}, FALSE)", test); }

}  // namespace

const EntityField& FieldWriter::find(const Field& field) const {
  std::vector<std::string> names;
  for (const EntityField& known : entity_.fields) {
    names.emplace_back(known.name);
    if (known.name != field.name) continue;
    if (field.path.empty() || known.type == FieldType::Document) return known;
    throw pointing_at(Error("query-field", "'{}' cannot take a dotted path", field.name), text_, field.position)
        .note("only 'facts' and 'trusted' of inventory, and 'parameters' of resources, can");
  }
  Error error =
      pointing_at(Error("query-field", "{} has no field '{}'", entity_.name, field.name), text_, field.position);
  if (field.name == "facts" || field.name == "trusted") {
    throw error.note(fmt::format("inventory has it: {} {{ inventory {{ {} ... }} }}", entity_.name, field.text));
  }
  throw error.suggest(field.name, names).note("its fields are " + join(names, ", "));
}

std::optional<FieldWriter::FactPath> FieldWriter::fact_path(const Field& field) const {
  const EntityField::Quirk quirk = find(field).quirk;
  const std::span<const Value> path = field.path;
  if (quirk == EntityField::Quirk::FactRow) return FactPath{Value::string(field.name), path};
  if (quirk != EntityField::Quirk::FactRows || path.empty()) return std::nullopt;
  return FactPath{path[0], path.subspan(1)};
}

Operand FieldWriter::operand(const Field& field, bool loosely) {
  const EntityField& known = find(field);
  if (const std::optional<FactPath> fact = fact_path(field)) {
    const std::string row = scanning_ ? std::string(SqlWriter::kFactValue) : sql_.fact(known.sql, fact->name);
    return {sql_.member(row, fact->rest, loosely), known.type};
  }
  if (known.quirk == EntityField::Quirk::FactRows) return {sql_.all_facts(known.sql), known.type};
  return {sql_.member(known.sql, field.path, loosely), known.type};
}

Operand FieldWriter::shown(const Field& field) {
  if (can_be_shown(find(field).type)) return operand(field);
  throw pointing_at(Error("query-field", "'{}' can only be tested against a value", field.name), text_, field.position);
}

Operand FieldWriter::comparable(const Field& field) {
  if (can_be_tested(find(field).type)) return shown(field);
  throw pointing_at(Error("query-field", "'{}' can only be shown", field.name), text_, field.position);
}

Error FieldWriter::unsuitable(const Condition& condition, std::string_view wanted) const {
  return pointing_at(Error("query-type", "'{}' {}", condition.fields[0].text, wanted), text_, condition.value_position);
}

/// `value` as a column of that type holds it.
Value FieldWriter::literal(const Condition& condition, FieldType type, const Value& value) const {
  if (type == FieldType::Time) {
    if (const std::optional<EpochMillis> time = time_in_query(value)) return time_column(*time);
    throw unsuitable(condition, R"(is compared with a time, such as "2024-01-31T08:00:00Z")");
  }
  if (type == FieldType::Number) {
    if (!value.is_number()) throw unsuitable(condition, "is compared with a number, without quotes");
  } else if (type == FieldType::Boolean || type == FieldType::Latest) {
    if (!value.is_boolean()) throw unsuitable(condition, "is compared with true or false, without quotes");
  } else if (!value.is_string()) {
    throw unsuitable(condition, "is compared with a string in quotes");
  }
  return type == FieldType::Tag ? Value::string(unicode::downcase(value.as_string())) : value;
}

std::string FieldWriter::node_state(const Condition& condition) const {
  const std::string state = condition.test == Condition::Test::Equal ? ascii_lower(condition.value.string_or()) : "";
  if (state == "any") return "";
  if (state == "active" || state == "inactive") return is_or_is_not(find(condition.fields[0]).sql, state == "active");
  throw pointing_at(Error("query-type", R"(node_state must be = "active", "inactive" or "any")"), text_,
                    condition.fields[0].position);
}

/// PuppetDB has two meanings. Along a path of keys, a missing value is unequal and a list need only be contained. Once
/// the path has a number in it, a missing value is unknown and a list must be the same.
std::string FieldWriter::document_equals(const Condition& condition) {
  const Field& field = condition.fields[0];
  const bool indexed = std::ranges::any_of(field.path, &Value::is_integer);
  const bool numbered = std::ranges::any_of(field.path, is_all_digits);
  const std::string json = operand(field, numbered && !indexed).sql;
  if (indexed || numbered) return sql_.equals(json, condition.value);
  return never_unknown(condition.value.is_array() ? sql_.contains(json, condition.value)
                                                  : sql_.equals(json, condition.value));
}

std::string FieldWriter::equal(const Condition& condition, const Operand& left) {
  if (left.type == FieldType::Json) return sql_.equals(left.sql, condition.value);
  const bool json_value = find(condition.fields[0]).quirk == EntityField::Quirk::JsonValue;
  if (json_value && !condition.value.is_string()) return "FALSE";
  const Value value = literal(condition, left.type, condition.value);
  if (left.type == FieldType::Strings || left.type == FieldType::Tag)
    return sql_.contains(left.sql, Value::array({value}));
  if (value.is_boolean()) return is_or_is_not(left.sql, value.as_boolean());
  const std::string test = fmt::format("{} = {}", left.sql, sql_.scalar(value));
  return json_value ? never_unknown(test) : test;
}

std::string FieldWriter::compare(const Condition& condition, const Operand& left) {
  const auto ordered = [&](const std::string& a, const std::string& b) {
    return fmt::format("{} {} {}", a, condition.comparison, b);
  };
  if (left.type == FieldType::Number || left.type == FieldType::Time) {
    return ordered(left.sql, sql_.scalar(literal(condition, left.type, condition.value)));
  }
  if (left.type != FieldType::Json && left.type != FieldType::Document) {
    throw unsuitable(
        condition, fmt::format("cannot take '{}', which is for numbers, times and dotted paths", condition.comparison));
  }
  std::string test = ordered(sql_.key(left.sql), sql_.key(sql_.json(condition.value)));
  if (left.type == FieldType::Document) {
    if (condition.value.is_number() || condition.value.is_string()) return test;
    throw unsuitable(condition, "is compared with a number or a string");
  }
  literal(condition, FieldType::Number, condition.value);
  return fmt::format("({} AND {})", sql_.is_number(left.sql), test);
}

std::string FieldWriter::match(const Condition& condition, const Operand& left) {
  const bool many = left.type == FieldType::Strings || left.type == FieldType::Tag;
  if (!many && !is_json(left.type) && left.type != FieldType::String) {
    throw unsuitable(condition, "is not a string, and cannot be matched");
  }
  const Value pattern = many ? literal(condition, left.type, condition.value) : condition.value;
  try {
    compiled_pattern(pattern.as_string());
  } catch (const Error& error) {
    if (error.name() != errors::kRegexInvalid) throw;
    Error located = pointing_at(Error("query-regex", "this regular expression is not valid: {}", error.message()),
                                text_, condition.value_position);
    for (const Error::Note& note : error.notes()) located.note(note.text);
    throw std::move(located);
  }
  return many ? sql_.any_matches(left.sql, pattern)
              : sql_.matches(is_json(left.type) ? sql_.text(left.sql) : left.sql, pattern);
}

std::string FieldWriter::in_list(const Condition& condition, const Operand& left) {
  if (left.type == FieldType::Json || left.type == FieldType::Document) {
    return never_unknown(fmt::format("{} IN {}", sql_.key(left.sql), sql_.keys(condition.value)));
  }
  if (left.type != FieldType::String && left.type != FieldType::Time && left.type != FieldType::Number) {
    throw unsuitable(condition, "cannot take 'in'").note("join tests with 'or'");
  }
  const Value list = array_from(condition.value.as_array(), [&](const Value& item) {
    return left.type == FieldType::String ? Value::string(ruby_to_s(item)) : literal(condition, left.type, item);
  });
  return fmt::format("{} IN {}", left.sql, left.type == FieldType::Number ? sql_.numbers(list) : sql_.strings(list));
}

std::string FieldWriter::test(const Condition& condition) {
  using enum Condition::Test;
  const Field& field = condition.fields[0];
  const EntityField& known = find(field);
  const FieldType type = known.type;
  if (type == FieldType::NodeState) return node_state(condition);
  if (condition.test == Equal && type == FieldType::Document) return document_equals(condition);
  if (condition.test == Equal && known.quirk == EntityField::Quirk::Any && condition.value == "any") return "";
  const Operand left = can_be_tested(type) ? operand(field) : comparable(field);
  switch (condition.test) {
    case Equal: return equal(condition, left);
    case Compare: return compare(condition, left);
    case Match: return match(condition, left);
    case InList: return in_list(condition, left);
    default: break;
  }
  // Of JSON this asks for its own null, and so a value that is missing passes neither test.
  const bool json = type == FieldType::Json || type == FieldType::Document;
  return is_or_is_not(json ? sql_.equals(left.sql, Value()) : left.sql + " IS NULL", condition.test == IsNull);
}

bool FieldWriter::is_fact_test(const Condition& condition) const {
  return !condition.query && condition.operands.empty() && fact_path(condition.fields[0]);
}

// No test is true of a fact that is missing, so the nodes without a row are rightly left out.
std::string FieldWriter::test_by_scan(const Condition& condition) {
  const Field& field = condition.fields[0];
  const ScopedValue scanning(scanning_, true);
  const std::string of_row = test(condition);
  return sql_.has_fact(find(field).sql, fact_path(field).value_or(FactPath()).name, of_row);
}

}  // namespace bunraku::pql
