#include "store/query/translation.h"

#include <algorithm>

#include "store/query/conditions.h"
#include "support/ranges.h"
#include "support/scoped_value.h"
#include "support/text.h"

// Recursion here follows the tree, whose depth the parser limits.
namespace bunraku::pql {
namespace {

bool mentions_node_state(const Condition& condition) {
  if (condition.query) return condition.query->filter && mentions_node_state(*condition.query->filter);
  if (!condition.fields.empty()) return condition.fields[0].name == "node_state";
  return std::ranges::any_of(condition.operands, mentions_node_state);
}

/// Leaves out those that are empty. SQLite limits the depth of an expression, and each link of a chain adds one.
std::string chained(std::vector<std::string> tests, std::string_view joiner) {
  constexpr size_t kLongestChain = 32;
  std::erase(tests, "");
  if (tests.size() <= 1) return tests.empty() ? "" : tests[0];
  if (tests.size() <= kLongestChain) return fmt::format("({})", join(tests, joiner));
  std::vector<std::string> parts;
  for (auto next = tests.begin(); next != tests.end();) {
    const auto start = std::exchange(next, next + std::min<ptrdiff_t>(kLongestChain, tests.end() - next));
    parts.push_back(chained({start, next}, joiner));
  }
  return chained(std::move(parts), joiner);
}

size_t nesting_of(const Condition& condition) {
  size_t deepest = 0;
  for (const Condition& operand : condition.operands) deepest = std::max(deepest, nesting_of(operand) + 1);
  return deepest;
}

/// The test of a fact by which to choose the nodes at once. Further tests then read only those nodes' facts. Null if
/// the query names its nodes, which are likely to be few.
const Condition* test_to_scan_for(const Query& query, const FieldWriter& fields) {
  using enum Condition::Test;
  const auto names_nodes = [](const Condition& condition) {
    return (condition.test == Equal || condition.test == InList) && condition.fields[0].name == "certname";
  };
  if (required_test(query, names_nodes) != nullptr) return nullptr;
  return required_test(query, [&](const Condition& condition) { return fields.is_fact_test(condition); });
}

class Translator {
 public:
  Translator(std::string_view text, Database::Dialect dialect) : text_(text), dialect_(dialect), sql_(dialect) {}

  Statement statement(const Query& query) {
    FieldWriter fields = fields_of(query);
    Statement result;
    std::vector<std::string> columns;
    for (const Column& column : query.columns.empty() ? all_columns(query, fields.entity()) : query.columns) {
      Operand operand = selected(query, fields, column);
      columns.push_back(std::move(operand.sql));
      result.outputs.push_back({unused_key(column.key(), result.outputs), operand.type});
    }
    // As in PuppetDB, only the outermost query is kept to active nodes, and any mention of the state lifts that.
    const bool active_only = !query.filter || !mentions_node_state(*query.filter);
    result.sql = select(query, fields, columns, active_only);
    result.sql += paging(query, fields, std::min(query.limit.value_or(INT64_MAX), kMostRows + 1));
    if (!subqueries_.empty()) result.sql = fmt::format("WITH {} {}", join(subqueries_, ", "), result.sql);
    result.parameters = sql_.parameters();
    return result;
  }

 private:
  Error error_at(size_t position, Error error) const { return pointing_at(std::move(error), text_, position); }

  FieldWriter fields_of(const Query& query) {
    std::vector<std::string> names;
    bool known = false;
    for (const Entity& entity : all_entities()) {
      known = known || entity.name == query.entity;
      if (entity.tables.empty()) continue;
      if (entity.name == query.entity) return {entity, text_, sql_};
      names.emplace_back(entity.name);
    }
    Error error =
        error_at(query.position, known ? Error("query-unsupported", "the entity '{}' is not supported", query.entity)
                                       : Error("query-entity", "there is no entity '{}'", query.entity));
    if (!known) error.suggest(query.entity, names);
    throw error.note("the entities are " + join(names, ", "));
  }

  static std::vector<Column> all_columns(const Query& query, const Entity& entity) {
    std::vector<Column> columns;
    for (const EntityField& field : entity.fields) {
      if (!can_be_shown(field.type)) continue;
      columns.push_back(column_named(field.name));
      columns.back().position = query.position;
    }
    return columns;
  }

  /// A second `count` is `count_2`.
  static Value unused_key(const std::string& name, const std::vector<Output>& earlier) {
    std::string key = name;
    const auto has_key = [&](const Output& output) { return output.key == key; };
    for (int number = 2; std::ranges::any_of(earlier, has_key); ++number) key = fmt::format("{}_{}", name, number);
    return Value::string(key);
  }

  Operand aggregate(FieldWriter& fields, const Column& column) {
    if (column.field.name.empty()) return {"count(*)", FieldType::Number};
    Operand argument = fields.comparable(column.field);
    if (column.function == "count") return {fmt::format("count({})", argument.sql), FieldType::Number};
    if (argument.type == FieldType::Json || argument.type == FieldType::Document) {
      argument = {sql_.number(argument.sql), FieldType::Number};
    }
    const bool only_orders = column.function == "min" || column.function == "max";
    const bool ordered = argument.type == FieldType::String || argument.type == FieldType::Time;
    if (argument.type != FieldType::Number && !(only_orders && ordered)) {
      throw error_at(column.field.position,
                     Error("query-type", "{}() cannot take '{}'", column.function, column.field.text));
    }
    return {fmt::format("{}({})", column.function, argument.sql), argument.type};
  }

  /// A column to show or to order by.
  Operand selected(const Query& query, FieldWriter& fields, const Column& column) {
    if (!column.function.empty()) {
      if (query.summarises()) return aggregate(fields, column);
      throw error_at(column.position, Error("query-grouping", "ordering by {}() needs 'group by'", column.function));
    }
    Operand operand = fields.shown(column.field);
    const auto is_same = [&](const Column& group) {
      return group.field.name == column.field.name && group.field.path == column.field.path;
    };
    if (!query.summarises() || std::ranges::any_of(query.groups, is_same)) return operand;
    throw error_at(column.position,
                   Error("query-grouping", "'{}' must be in 'group by', or inside a function", column.field.text));
  }

  std::string sort_key(const Operand& operand) const {
    return is_json(operand.type) ? sql_.key(operand.sql) : operand.sql;
  }

  std::vector<std::string> group_keys(const Query& query, FieldWriter& fields) {
    std::vector<std::string> keys;
    for (const Column& group : query.groups) {
      if (!group.function.empty())
        throw error_at(group.position, Error("query-grouping", "cannot group by {}()", group.function));
      keys.push_back(sort_key(fields.comparable(group.field)));
    }
    return keys;
  }

  std::string select(const Query& query, FieldWriter& fields, const std::vector<std::string>& columns,
                     bool active_only) {
    const Entity& entity = fields.entity();
    const auto state = std::ranges::find(entity.fields, FieldType::NodeState, &EntityField::type);
    const std::string active(active_only && state != entity.fields.end() ? state->sql : "");
    const ScopedValue scanned(scanned_, test_to_scan_for(query, fields));
    const std::string tests = chained({query.filter ? test(fields, *query.filter) : "", active}, " AND ");
    const bool steered = dialect_ == Database::Dialect::Sqlite && entity.tables_for_sqlite != nullptr;
    std::string sql = fmt::format("SELECT {} FROM {}", join(columns, ", "),
                                  steered ? entity.tables_for_sqlite(query) : entity.tables);
    if (!tests.empty()) sql += " WHERE " + tests;
    if (!query.groups.empty()) sql += " GROUP BY " + join(group_keys(query, fields), ", ");
    return sql;
  }

  std::string order_key(const Query& query, FieldWriter& fields, const Column& given) {
    // `order by count` means the column that `count()` gives.
    const auto named =
        std::ranges::find_if(query.columns, [&](const Column& column) { return column.function == given.field.text; });
    const Column& column = given.function.empty() && named != query.columns.end() ? *named : given;
    if (column.function.empty()) fields.comparable(column.field);
    return sort_key(selected(query, fields, column));
  }

  std::string paging(const Query& query, FieldWriter& fields, int64_t limit) {
    std::vector<std::string> keys = strings_of(query.order, [&](const Ordering& key) {
      return order_key(query, fields, key.column) + (key.descending ? " DESC NULLS FIRST" : " NULLS LAST");
    });
    for (const std::string& key : group_keys(query, fields)) keys.push_back(key + " NULLS LAST");
    if (!query.summarises()) keys.emplace_back(fields.entity().order);
    return fmt::format("{}{} LIMIT {} OFFSET {}", keys.empty() ? "" : " ORDER BY ", join(keys, ", "),
                       sql_.scalar(Value::integer(limit)), sql_.scalar(Value::integer(query.offset.value_or(0))));
  }

  /// SQLite's parser has a short stack, so subqueries stand side by side and not one within another.
  std::string is_in(const std::vector<std::string>& left, const Query& query, FieldWriter& fields,
                    const std::vector<std::string>& columns) {
    std::string sql = select(query, fields, columns, false);
    if (query.limit || query.offset || !query.order.empty())
      sql += paging(query, fields, query.limit.value_or(INT64_MAX));
    subqueries_.push_back(fmt::format("q{} AS ({})", subqueries_.size() + 1, sql));
    return fmt::format("({}) IN (SELECT * FROM q{})", join(left, ", "), subqueries_.size());
  }

  std::string related(const FieldWriter& outer, const Query& query) {
    FieldWriter inner = fields_of(query);
    if (query.summarises()) {
      throw error_at(query.position, Error("query-grouping", "a subquery without 'in' cannot have 'group by'"));
    }
    const Entity& ours = outer.entity();
    const Entity& theirs = inner.entity();
    const bool by_report = !ours.report_id.empty() && !theirs.report_id.empty() && &ours != &theirs;
    const auto link = by_report ? &Entity::report_id : &Entity::node_id;
    if ((ours.*link).empty() || (theirs.*link).empty()) {
      throw error_at(query.position,
                     Error("query-entity", "a subquery of {} within {} needs 'in'", theirs.name, ours.name));
    }
    return is_in({std::string(ours.*link)}, query, inner, {std::string(theirs.*link)});
  }

  /// The SQL by which `operand` compares with a value of the type `other`.
  std::optional<std::string> comparable_with(const Operand& operand, FieldType other) const {
    if (!is_json(operand.type)) {
      const bool convertible =
          is_json(other) && (operand.type == FieldType::String || operand.type == FieldType::Number);
      return operand.type == other || convertible ? std::optional(operand.sql) : std::nullopt;
    }
    if (other == FieldType::String) return sql_.text(operand.sql);
    if (other == FieldType::Number) return sql_.number(operand.sql);
    return is_json(other) ? std::optional(sql_.key(operand.sql)) : std::nullopt;
  }

  std::string in_query(FieldWriter& outer, const Condition& condition) {
    const Query& query = *condition.query;
    FieldWriter inner = fields_of(query);
    if (query.columns.size() < condition.fields.size()) {
      throw error_at(query.position,
                     Error("query-field", "a subquery after 'in' must name a field for each one before it"))
          .note(fmt::format("for example: {}[certname] {{ ... }}", query.entity));
    }
    std::vector<std::string> left;
    std::vector<std::string> right;
    // PuppetDB passes over any further columns.
    for (const Field& field : condition.fields) {
      const Column& column = query.columns[left.size()];
      const Operand ours = outer.comparable(field);
      const Operand theirs = selected(query, inner, column);
      const std::optional<std::string> our_sql = comparable_with(ours, theirs.type);
      const std::optional<std::string> their_sql = comparable_with(theirs, ours.type);
      if (!our_sql || !their_sql) {
        throw error_at(column.position,
                       Error("query-type", "'{}' cannot be compared with '{}'", field.text, column.key()));
      }
      left.push_back(*our_sql);
      right.push_back(*their_sql);
    }
    return is_in(left, query, inner, right);
  }

  /// Empty if it asks nothing.
  std::string test(FieldWriter& fields, const Condition& condition) {
    using enum Condition::Test;
    if (condition.test == Related) return related(fields, *condition.query);
    if (condition.test == InQuery) return in_query(fields, condition);
    if (&condition == scanned_) return fields.test_by_scan(condition);
    if (condition.operands.empty()) return fields.test(condition);
    auto tests = strings_of(condition.operands, [&](const Condition& operand) { return test(fields, operand); });
    if (condition.test == Not) return tests[0].empty() ? "" : fmt::format("NOT ({})", tests[0]);
    // A bracket takes a third as much of SQLite's parser's stack if nothing comes before it.
    const auto deepest = std::ranges::max_element(condition.operands, {}, nesting_of);
    if (nesting_of(*deepest) > 1) std::swap(tests[0], tests[deepest - condition.operands.begin()]);
    return chained(std::move(tests), condition.test == And ? " AND " : " OR ");
  }

  std::string_view text_;
  Database::Dialect dialect_;
  SqlWriter sql_;
  std::vector<std::string> subqueries_;
  const Condition* scanned_ = nullptr;  ///< Of the query that is being written.
};

}  // namespace

Statement translate(const Query& query, Database::Dialect dialect) {
  return Translator(query.text, dialect).statement(query);
}

}  // namespace bunraku::pql
