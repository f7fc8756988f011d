#include "store/query/conditions.h"

#include <algorithm>
#include <cmath>

#include "store/fact_index.h"
#include "store/query/formats.h"
#include "store/query/patterns.h"
#include "store/rows.h"
#include "support/ranges.h"
#include "support/scoped_value.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::pql {
namespace {

bool is_all_digits(const Value& step) { return is_numeral(step.string_or()); }

std::string is_or_is_not(std::string_view test, bool wanted) {
  return fmt::format("{}({})", wanted ? "" : "NOT ", test);
}

std::string never_unknown(std::string_view test) { return fmt::format("coalesce({}, FALSE)", test); }

bool has_match(const Field& field) { return std::ranges::any_of(field.path, &Value::is_array); }

/// For a string, a number or a Boolean. A whole number is equal to itself with a fraction, but has another term.
void add_index_terms(Array& terms, std::span<const Value> path, const Value& value, bool as_item) {
  constexpr double kIntegerLimit = 0x1p63;
  terms.push_back(fact_term(path, value, as_item));
  if (!value.is_number() || std::abs(value.as_number()) >= kIntegerLimit) return;
  const auto whole = static_cast<int64_t>(value.as_number());
  if (value.is_integer() ? whole != value.as_integer() : static_cast<double>(whole) != value.as_number()) return;
  terms.push_back(
      fact_term(path, value.is_float() ? Value::integer(whole) : Value::floating(value.as_number()), as_item));
}

const Source& source_for(const Entity& entity, const Query& query) {
  const Source* faster = entity.shortcut != nullptr ? entity.shortcut(query) : nullptr;
  return faster != nullptr ? *faster : entity.source;
}

bool names_nodes(const Condition& condition) {
  using enum Condition::Test;
  return (condition.test == Equal || condition.test == InList) && condition.fields[0].name == "certname";
}

}  // namespace

std::optional<EpochMillis> time_in_query(const Value& value) {
  if (value.is_integer()) return value.as_integer();
  if (!value.is_string()) return std::nullopt;
  // A year alone, or a month, means its start.
  constexpr std::string_view kShortest = "0000-01-01";
  const std::string_view text = value.as_string();
  return parse_iso_time(
      fmt::format("{}{}", text, text.size() == 4 || text.size() == 7 ? kShortest.substr(text.size()) : ""));
}

FieldWriter::FieldWriter(const Entity& entity, const Query& query, std::string_view text, SqlWriter& sql)
    : entity_(entity),
      query_(query),
      source_(source_for(entity, query)),
      text_(text),
      sql_(sql),
      leaf_(required_leaf(query)),
      names_nodes_(required_test(query, &names_nodes) != nullptr),
      scanned_(test_to_scan_for()) {}

bool FieldWriter::has_field(std::string_view name) const {
  return std::ranges::find(entity_.fields, name, &EntityField::name) != entity_.fields.end();
}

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
  if (has_match(field)) {
    throw pointing_at(Error("query-unsupported", "match() is only for a test of 'facts' or 'trusted' against a value"),
                      text_, field.position);
  }
  if (known.type == FieldType::Attachment) return {sql_.attachment(known), known.type};
  if (known.quirk == EntityField::Quirk::Leaf && leaf_ != nullptr) {
    if (known.type == FieldType::Path) return {sql_.path(leaf_->value), known.type};
    return {sql_.member("f.value", std::span(leaf_->value.as_array()).subspan(1), false), known.type};
  }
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

Operand FieldWriter::called(const Column& column) {
  const Operand argument = comparable(column.field);
  const bool json = argument.type == FieldType::Json || argument.type == FieldType::Document;
  if (column.function == "jsonb_typeof" && json) return {sql_.type_name(argument.sql), FieldType::String};
  const Value format = Value::string(column.format);
  if (column.function == "to_string" && argument.type == FieldType::Time) {
    formatted_time(0, column.format);
    return {sql_.formatted_time(argument.sql, format), FieldType::String};
  }
  if (column.function == "to_string" && (json || argument.type == FieldType::Number)) {
    formatted_number(0, column.format);
    return {sql_.formatted_number(json ? sql_.number(argument.sql) : argument.sql, format), FieldType::String};
  }
  throw pointing_at(Error("query-type", "{}() cannot take '{}'", column.function, column.field.text), text_,
                    column.field.position);
}

std::optional<Operand> FieldWriter::event_count(const Field& field) const {
  constexpr std::pair<std::string_view, std::string_view> kStatuses[] = {
      {"failures", "failure"}, {"successes", "success"}, {"noops", "noop"}, {"skips", "skipped"}};
  const auto* counted = find_where(kStatuses, [&](const auto& known) { return known.first == field.text; });
  if (query_.counting == Counting::Nothing || counted == nullptr) return std::nullopt;
  const std::string what = query_.counting == Counting::Nodes ? fmt::format("DISTINCT {}", source_.node_id) : "*";
  return Operand{fmt::format("count({}) FILTER (WHERE e.status = '{}')", what, counted->second), FieldType::Number};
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
  } else if (type == FieldType::Path) {
    const auto is_step = [](const Value& step) { return step.is_string() || step.is_integer(); };
    if (!value.is_array() || !std::ranges::all_of(value.as_array(), is_step)) {
      throw unsuitable(condition, R"(is compared with a list of keys and positions, such as ["os", "family"])");
    }
  } else if (!value.is_string()) {
    throw unsuitable(condition, "is compared with a string in quotes");
  }
  return type == FieldType::Tag ? Value::string(unicode::downcase(value.as_string())) : value;
}

Value FieldWriter::checked_pattern(const Condition& condition, const Value& pattern) const {
  try {
    compiled_pattern(pattern.as_string());
    return pattern;
  } catch (const Error& error) {
    if (error.name() != errors::kRegexInvalid) throw;
    Error located = pointing_at(Error("query-regex", "this regular expression is not valid: {}", error.message()),
                                text_, condition.value_position);
    for (const Error::Note& note : error.notes()) located.note(note.text);
    throw std::move(located);
  }
}

std::string FieldWriter::is_active() const {
  if (source_.node_id == "n.id") return std::string(kActiveNode);
  // Few nodes are inactive, and an index lists them.
  return fmt::format("{} NOT IN (SELECT id FROM nodes WHERE deactivated IS NOT NULL OR expired IS NOT NULL)",
                     source_.node_id);
}

std::string FieldWriter::node_state(const Condition& condition) const {
  const std::string state = condition.test == Condition::Test::Equal ? ascii_lower(condition.value.string_or()) : "";
  if (state == "any") return "TRUE";
  if (state == "active" || state == "inactive") return is_or_is_not(is_active(), state == "active");
  throw pointing_at(Error("query-type", R"(node_state must be = "active", "inactive" or "any")"), text_,
                    condition.fields[0].position);
}

/// PuppetDB has two meanings. Along a path of keys, a missing value is unequal and a list need only be contained. Once
/// the path has a number in it, a missing value is unknown and a list must be the same.
std::string FieldWriter::document_equals(const Condition& condition) {
  const Field& field = condition.fields[0];
  if (condition.whole_value) return sql_.equals(operand(field).sql, condition.value);
  const bool indexed = std::ranges::any_of(field.path, &Value::is_integer);
  const bool numbered = std::ranges::any_of(field.path, is_all_digits);
  const std::string json = operand(field, numbered && !indexed).sql;
  if (indexed || numbered) return sql_.equals(json, condition.value);
  return never_unknown(condition.value.is_array() ? sql_.contains(json, condition.value)
                                                  : sql_.equals(json, condition.value));
}

std::string FieldWriter::equal(const Condition& condition, const Operand& left) {
  if (left.type == FieldType::Json) return sql_.equals(left.sql, condition.value);
  if (left.type == FieldType::Path) {
    return fmt::format("{} = {}", left.sql, sql_.path(literal(condition, left.type, condition.value)));
  }
  const bool json_value =
      !event_count(condition.fields[0]) && find(condition.fields[0]).quirk == EntityField::Quirk::JsonValue;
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
  const Value pattern =
      checked_pattern(condition, many ? literal(condition, left.type, condition.value) : condition.value);
  return many ? sql_.any_matches(left.sql, pattern)
              : sql_.matches(is_json(left.type) ? sql_.text(left.sql) : left.sql, pattern);
}

/// A step of a path, against a position, a pattern, or (from `as_search_of_leaves`) an Array of the very key.
std::string FieldWriter::match_step(const Condition& condition, const std::string& json, const Value& step) {
  if (!step.is_string()) return sql_.equals(json, step.is_array() ? step.as_array()[0] : step);
  const bool anchored = find(condition.fields[0]).quirk == EntityField::Quirk::Anchored;
  const Value pattern = checked_pattern(condition, anchored ? enclosed_pattern("^", step.as_string(), "$") : step);
  const std::string test = sql_.matches(sql_.text(json), pattern);
  return is_all_digits(step) ? fmt::format("NOT {} AND {}", sql_.is_number(json), test) : test;
}

std::string FieldWriter::match_path(const Condition& condition, const Operand& left) {
  if (left.type != FieldType::Path) throw unsuitable(condition, "is not a path, and cannot take '~>'");
  const Array steps =
      (condition.whole_value ? condition.value : literal(condition, left.type, condition.value)).as_array();
  if (steps.size() > kMostNesting + 1) throw Error("query-too-large", "the path has more than {} steps", kMostNesting);
  const std::string json = fmt::format("CAST({} AS {{json}})", left.sql);
  std::vector<std::string> tests{fmt::format("{{length}}({}) = {}", json, steps.size())};
  for (size_t i = 0; i < steps.size(); ++i) {
    tests.push_back(
        match_step(condition, sql_.member(json, Array{Value::integer(static_cast<int64_t>(i))}, false), steps[i]));
  }
  return fmt::format("({})", join(tests, " AND "));
}

std::string FieldWriter::in_list(const Condition& condition, const Operand& left) {
  if (left.type == FieldType::Path) {
    for (const Value& path : condition.value.as_array()) literal(condition, left.type, path);
    return fmt::format("{} IN {}", left.sql, sql_.paths(condition.value));
  }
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

std::string FieldWriter::direct_test(const Condition& condition) {
  using enum Condition::Test;
  const Field& field = condition.fields[0];
  std::optional<Operand> worked_out = condition.call ? called(*condition.call) : event_count(field);
  if (!worked_out) {
    const EntityField& known = find(field);
    if (known.type == FieldType::NodeState) return node_state(condition);
    if (condition.test == Equal && known.type == FieldType::Document) return document_equals(condition);
    if (condition.test == Equal && known.quirk == EntityField::Quirk::Any && condition.value == "any") return "TRUE";
    worked_out = can_be_tested(known.type) ? operand(field) : comparable(field);
  }
  const Operand& left = *worked_out;
  switch (condition.test) {
    case Equal: return equal(condition, left);
    case Compare: return compare(condition, left);
    case Match: return match(condition, left);
    case MatchPath: return match_path(condition, left);
    case InList: return in_list(condition, left);
    default: break;
  }
  // Of JSON this asks for its own null, and so a value that is missing passes neither test.
  const bool json = left.type == FieldType::Json || left.type == FieldType::Document;
  return is_or_is_not(json ? sql_.equals(left.sql, Value()) : left.sql + " IS NULL", condition.test == IsNull);
}

std::string FieldWriter::test_of_fact_row(const Condition& condition) {
  const ScopedValue scanning(scanning_, true);
  return direct_test(condition);
}

/// None unless every node that passes has one of them.
Array FieldWriter::index_terms(const Condition& condition) const {
  using enum Condition::Test;
  if ((condition.test != Equal && condition.test != InList) || condition.call || names_nodes_) return {};
  const std::optional<FactPath> fact = fact_path(condition.fields[0]);
  if (!fact) return {};
  Array path{fact->name};
  path.insert(path.end(), fact->rest.begin(), fact->rest.end());
  const Array values = condition.value.is_array() ? condition.value.as_array() : Array{condition.value};
  const auto is_key = [](const Value& step) { return step.is_string() && !is_all_digits(step); };
  if (!std::ranges::all_of(path, is_key) || std::ranges::any_of(values, &Value::is_container)) return {};
  const bool contained = condition.test == Equal && condition.value.is_array();
  Array terms;
  for (const Value& value : values) {
    if (!contained || terms.empty()) add_index_terms(terms, path, value, contained);
  }
  return terms;
}

std::optional<std::string> FieldWriter::nodes_by_index(const Condition& condition) {
  const Array terms = index_terms(condition);
  if (terms.empty()) return std::nullopt;
  const Value name = fact_path(condition.fields[0]).value_or(FactPath()).name;
  const std::string of_row = test_of_fact_row(condition);
  std::string found = sql_.nodes_by_index(terms, name, of_row);
  if (name != "trusted" && (condition.test == Condition::Test::InList || !condition.value.is_array())) return found;
  return fmt::format("{} AND node_id IN ({})", sql_.nodes_by_scan(name, of_row), found);
}

/// The test of a fact by which to choose the nodes at once. Further tests then read only those nodes' facts.
const Condition* FieldWriter::test_to_scan_for() const {
  if (names_nodes_ || entity_.name != "inventory") return nullptr;
  if (required_test(query_, [&](const Condition& test) { return !index_terms(test).empty(); }) != nullptr)
    return nullptr;
  return required_test(query_, [&](const Condition& test) {
    return !test.query && !test.call && test.operands.empty() && !has_match(test.fields[0]) &&
           fact_path(test.fields[0]);
  });
}

std::string FieldWriter::test(const Condition& condition) {
  std::optional<std::string> nodes = entity_.name == "inventory" ? nodes_by_index(condition) : std::nullopt;
  // A scan is false where the test is unknown, which is harmless only because every row must pass it.
  if (&condition == scanned_) {
    nodes = sql_.nodes_by_scan(fact_path(condition.fields[0]).value_or(FactPath()).name, test_of_fact_row(condition));
  }
  if (nodes) return fmt::format("{} IN ({})", source_.node_id, *nodes);
  const std::string sql = direct_test(condition);
  return condition.whole_value ? never_unknown(sql) : sql;
}

std::vector<std::string> FieldWriter::narrowing() {
  if (entity_.name != "facts" && entity_.name != "fact_contents") return {};
  std::vector<std::string> tests;
  Array path;
  if (leaf_ != nullptr) {
    path = leaf_->value.as_array();
    tests.push_back(sql_.type_name(operand(column_named("value").field).sql) + " NOT IN ('object', 'array')");
  } else if (const Condition* name = required_value(query_, "name"); name != nullptr && entity_.name == "facts") {
    path = {name->value};
  }
  const Condition* value = required_value(query_, "value");
  if (!path.empty() && path[0].is_string() && value != nullptr && !value->value.is_container() && !names_nodes_ &&
      std::ranges::none_of(path, is_all_digits)) {
    Array terms;
    add_index_terms(terms, path, value->value, false);
    tests.push_back(fmt::format("f.node_id IN ({})", sql_.nodes_by_index(terms, path[0], "TRUE")));
  }
  const Condition* of_path = required_test(query_, [](const Condition& test) {
    return (test.test == Condition::Test::Equal || test.test == Condition::Test::MatchPath) &&
           test.fields[0].name == "path" && test.value.is_array() && !test.value.as_array().empty();
  });
  if (of_path == nullptr) return tests;
  const Value first = of_path->value.as_array()[0];
  if (of_path->test == Condition::Test::Equal ? first.is_string() : first.is_array()) {
    tests.push_back("f.name = " + sql_.scalar(first.is_array() ? first.as_array()[0] : first));
  } else if (first.is_string()) {
    tests.push_back(
        fmt::format("f.name IN (SELECT name FROM {{fact names}} known WHERE {})", sql_.matches("name", first)));
  }
  return tests;
}

/// PuppetDB seeks the patterns in the text of the whole path, so the first may start, and the last end, within a key.
std::optional<Query> FieldWriter::as_search_of_leaves(const Condition& condition) const {
  const Field& field = condition.fields[0];
  if (!has_match(field) || condition.call || !fact_path(field)) return std::nullopt;
  Array steps = field.path;
  if (find(field).quirk == EntityField::Quirk::FactRow) steps.insert(steps.begin(), Value::string(field.name));
  for (Value& step : steps) {
    if (step.is_string()) {
      step = Value::array({step});
    } else if (step.is_array()) {
      step = enclosed_pattern(&step == &steps.front() ? "" : "^", step.as_array()[0].as_string(),
                              &step == &steps.back() ? "" : "$");
    }
  }
  Condition of_value = condition;
  of_value.fields = {{.name = "value", .text = field.text, .position = field.position}};
  const Condition of_path{.test = Condition::Test::MatchPath,
                          .fields = {column_named("path").field},
                          .value = Value::array(std::move(steps)),
                          .value_position = field.position,
                          .whole_value = true};
  return make_query("fact_contents", {}, {of_path, of_value});
}

}  // namespace bunraku::pql
