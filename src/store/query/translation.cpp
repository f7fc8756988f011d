#include "store/query/translation.h"

#include <algorithm>
#include <ranges>

#include "store/query/conditions.h"
#include "store/rows.h"
#include "support/ranges.h"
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

bool uses_table(std::string_view sql, const Table& table) {
  const std::string prefix = fmt::format("{}.", table.sql.substr(table.sql.rfind(' ') + 1));
  for (size_t at = sql.find(prefix); at != std::string_view::npos; at = sql.find(prefix, at + 1)) {
    if (at == 0 || !is_word(sql[at - 1])) return true;
  }
  return false;
}

/// A whole SELECT, from only the tables that it needs. `tail` follows the WHERE clause.
std::string select_from(const Source& source, const std::vector<std::string>& columns, std::vector<std::string> tests,
                        std::string_view tail) {
  const std::string shown = join(columns, ", ");
  std::string users = fmt::format("{} {} {}", shown, join(tests, " "), tail);
  std::vector<std::string> tables;
  for (const Table& table : std::views::reverse(source.tables)) {
    if (table.optional && !uses_table(users, table)) continue;
    tables.emplace(tables.begin(), table.sql);
    tests.emplace_back(table.condition);
    users.append(" ").append(table.condition);
  }
  const std::string where = chained(std::move(tests), " AND ");
  return fmt::format("SELECT {} FROM {}{}{}{}", shown, join(tables, source.fixed_order ? " CROSS JOIN " : ", "),
                     where.empty() ? "" : " WHERE ", where, tail);
}

/// The fields, of the outer entity and of the inner, by which a subquery without `in` is joined. None if ids do it.
std::pair<std::vector<std::string_view>, std::vector<std::string_view>> linking_fields(std::string_view outer,
                                                                                       std::string_view inner) {
  const auto is_between = [&](std::string_view a, std::string_view b) {
    return (outer == a && inner == b) || (outer == b && inner == a);
  };
  if (is_between("facts", "fact_contents")) return {{"certname", "name"}, {"certname", "name"}};
  if (is_between("fact_paths", "fact_contents")) return {{"path"}, {"path"}};
  if (is_between("fact_paths", "facts")) return {{"name"}, {"name"}};
  for (const std::string_view names : {"environments", "producers"}) {
    const std::string_view field = without_suffix(names, "s");
    if (outer == names) return {{"name"}, {field}};
    if (inner == names) return {{field}, {"name"}};
  }
  return {};
}

bool is_paged(const Query& query) { return query.limit || query.offset; }

class Translator {
 public:
  Translator(std::string_view text, Database::Dialect dialect) : text_(text), sql_(dialect) {}

  Statement statement(const Query& query, int64_t most_rows) {
    FieldWriter fields = fields_of(query);
    Statement result;
    std::vector<std::string> columns;
    for (const Column& column : query.columns.empty() ? all_columns(query, fields.entity()) : query.columns) {
      Operand operand = selected(query, fields, column);
      columns.push_back(is_whole_facts(query, column) ? std::string(kWholeFacts) : std::move(operand.sql));
      result.outputs.push_back({unused_key(column.key(), result.outputs), operand.type,
                                column.function == "sum" || column.function == "avg"});
    }
    const Source& source = fields.source();
    const std::string order = ordering(query, fields);
    std::vector<std::string> tests = outermost_tests(query, fields);
    std::string tail = grouping(query, fields) + order + paging(query, most_rows);
    const auto is_wide = [](const Output& output) {
      return output.type == FieldType::Attachment || output.type == FieldType::Document;
    };
    if (is_paged(query) && !query.summarises() && !source.row_id.empty() &&
        std::ranges::any_of(result.outputs, is_wide)) {
      const std::string id(source.row_id);
      tests = {is_in({id}, select_from(source, {id}, std::move(tests), tail))};
      tail = order;
    }
    return finished(std::move(result), select_from(source, columns, std::move(tests), tail));
  }

  Statement group_count(const Query& query) {
    FieldWriter fields = fields_of(query);
    const std::string groups =
        select_from(fields.source(), {"count(*)"}, outermost_tests(query, fields), grouping(query, fields));
    return finished({}, fmt::format("SELECT count(*) FROM ({}) counted", groups));
  }

 private:
  /// One row of `factsets`, in place of a row for each fact.
  static constexpr std::string_view kWholeFacts =
      R"('{"trusted":' || CAST(s.trusted AS TEXT) || )"
      R"(CASE WHEN s.facts_document = '{}' THEN '}' ELSE ',' || substr(s.facts_document, 2) END)";

  static bool is_whole_facts(const Query& query, const Column& column) {
    return query.entity == "inventory" && column.key() == "facts" && !query.summarises();
  }

  Statement finished(Statement result, const std::string& sql) const {
    result.sql =
        sql_.without_marks(subqueries_.empty() ? sql : fmt::format("WITH {} {}", join(subqueries_, ", "), sql));
    result.parameters = sql_.parameters();
    return result;
  }

  Error error_at(size_t position, Error error) const { return pointing_at(std::move(error), text_, position); }

  FieldWriter fields_of(const Query& query) {
    std::vector<std::string> names;
    for (const Entity& entity : all_entities()) {
      if (entity.name == query.entity) return {entity, query, text_, sql_};
      names.emplace_back(entity.name);
    }
    if (query.entity == "event_counts" || query.entity == "aggregate_event_counts") {
      throw error_at(query.position, Error("query-unsupported", "only its own route answers '{}'", query.entity))
          .note(fmt::format("ask /pdb/query/v4/{}, with 'summarize_by'", replace_all(query.entity, "_", "-")));
    }
    throw error_at(query.position, Error("query-entity", "there is no entity '{}'", query.entity))
        .suggest(query.entity, names)
        .note("the entities are " + join(names, ", "));
  }

  static std::vector<Column> all_columns(const Query& query, const Entity& entity) {
    std::vector<Column> columns;
    for (const EntityField& field : entity.fields) {
      if (!can_be_shown(field.type) || field.quirk == EntityField::Quirk::Unlisted) continue;
      if (field.quirk == EntityField::Quirk::Extra && !query.with_extras) continue;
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
    if (column.field.name.empty()) return {std::string(fields.source().count), FieldType::Number};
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

  /// `order by count` means the column that `count()` gives, and so for `group by`.
  static const Column& meant_by(const Query& query, const Column& given) {
    const Column* named =
        find_where(query.columns, [&](const Column& column) { return column.function == given.field.text; });
    return given.function.empty() && named != nullptr ? *named : given;
  }

  /// A column to show or to order by.
  Operand selected(const Query& query, FieldWriter& fields, const Column& column) {
    if (column.aggregates()) {
      if (query.summarises()) return aggregate(fields, column);
      throw error_at(column.position, Error("query-grouping", "ordering by {}() needs 'group by'", column.function));
    }
    if (std::optional<Operand> count = fields.event_count(column.field)) return *count;
    Operand operand = column.function.empty() ? fields.shown(column.field) : fields.called(column);
    const auto decides_it = [&](const Column& given) {
      const Column& group = meant_by(query, given);
      return group.field.name == column.field.name && group.field.path == column.field.path &&
             (group.function.empty() || (group.function == column.function && group.format == column.format));
    };
    if (!query.summarises() || std::ranges::any_of(query.groups, decides_it)) return operand;
    throw error_at(column.position,
                   Error("query-grouping", "'{}' must be in 'group by', or inside a function", column.field.text));
  }

  std::string sort_key(const Operand& operand) const {
    return is_json(operand.type) ? sql_.key(operand.sql) : operand.sql;
  }

  std::vector<std::string> group_keys(const Query& query, FieldWriter& fields) {
    return strings_of(query.groups, [&](const Column& given) {
      const Column& group = meant_by(query, given);
      if (group.aggregates()) {
        throw error_at(given.position, Error("query-grouping", "cannot group by {}()", group.function));
      }
      return sort_key(group.function.empty() ? fields.comparable(group.field) : fields.called(group));
    });
  }

  std::string grouping(const Query& query, FieldWriter& fields) {
    if (query.groups.empty()) return "";
    const std::string clause = " GROUP BY " + join(group_keys(query, fields), ", ");
    return query.group_filter ? fmt::format("{} HAVING {}", clause, test(fields, *query.group_filter)) : clause;
  }

  std::vector<std::string> tests_of(const Query& query, FieldWriter& fields) {
    if (!query.filter) return {};
    // This comes first, since it checks what `narrowing` relies on.
    std::string own = test(fields, *query.filter);
    std::vector<std::string> tests = fields.narrowing();
    tests.insert(tests.begin(), std::move(own));
    return tests;
  }

  std::vector<std::string> outermost_tests(const Query& query, FieldWriter& fields) {
    std::vector<std::string> tests = tests_of(query, fields);
    // As in PuppetDB, only the outermost query is kept to active nodes, and any mention of the state lifts that.
    if (fields.has_field("node_state") && !query.with_inactive &&
        (!query.filter || !mentions_node_state(*query.filter))) {
      tests.push_back(fields.is_active());
    }
    if (query.last_events) tests.push_back(is_last_event(query, *query.last_events));
    return tests;
  }

  std::string is_last_event(const Query& query, const TimeWindow& window) {
    // An earlier report's event does not hide one of the latest, even if the agent's clock went back.
    const Condition* latest = required_value(query, "latest_report?");
    const bool only_latest = latest != nullptr && latest->value.truthy();
    const std::string start = sql_.scalar(time_column(window.start));
    const std::string end = sql_.scalar(time_column(window.end));
    return is_in(
        {"e.report_id", "e.position"},
        fmt::format("SELECT report_id, position FROM (SELECT e.report_id, e.position, rank() OVER (PARTITION BY "
                    "p.node_id, e.resource_type, e.resource_title, e.property, e.name ORDER BY e.timestamp "
                    "DESC) AS place FROM events e JOIN reports p ON p.id = e.report_id WHERE e.timestamp "
                    "BETWEEN {} AND {}{}) ranked WHERE place = 1",
                    start, end, only_latest ? " AND p.id IN (SELECT latest_report_id FROM nodes)" : ""));
  }

  std::string order_key(const Query& query, FieldWriter& fields, const Column& given) {
    const Column& column = meant_by(query, given);
    if (column.function.empty() && !fields.event_count(column.field)) fields.comparable(column.field);
    return sort_key(selected(query, fields, column));
  }

  std::string ordering(const Query& query, FieldWriter& fields) {
    std::vector<std::string> keys = strings_of(query.order, [&](const Ordering& key) {
      return order_key(query, fields, key.column) + (key.descending ? " DESC NULLS FIRST" : " NULLS LAST");
    });
    for (const std::string& key : group_keys(query, fields)) keys.push_back(key + " NULLS LAST");
    if (!query.summarises()) keys.emplace_back(fields.source().order);
    return keys.empty() ? "" : " ORDER BY " + join(keys, ", ");
  }

  std::string paging(const Query& query, int64_t most_rows) {
    if (!is_paged(query) && most_rows == INT64_MAX) return "";
    const std::string limit = sql_.scalar(Value::integer(std::min(query.limit.value_or(INT64_MAX), most_rows)));
    return fmt::format(" LIMIT {} OFFSET {}", limit, sql_.scalar(Value::integer(query.offset.value_or(0))));
  }

  /// SQLite's parser has a short stack, so subqueries stand side by side and not one within another.
  std::string is_in(const std::vector<std::string>& left, const std::string& select) {
    subqueries_.push_back(fmt::format("q{} AS ({})", subqueries_.size() + 1, select));
    return fmt::format("({}) IN (SELECT * FROM q{})", join(left, ", "), subqueries_.size());
  }

  std::string subquery(const Query& query, FieldWriter& fields, const std::vector<std::string>& columns) {
    std::vector<std::string> tests = tests_of(query, fields);
    std::string tail = grouping(query, fields);
    if (is_paged(query) || !query.order.empty()) tail += ordering(query, fields);
    tail += paging(query, INT64_MAX);
    return select_from(fields.source(), columns, std::move(tests), tail);
  }

  std::string has_same_node(const FieldWriter& outer, const Query& query, FieldWriter& inner) {
    const Condition* only = query.filter ? &*query.filter : nullptr;
    while (only != nullptr && only->test == Condition::Test::And && only->operands.size() == 1)
      only = only->operands.data();
    const bool plain = only != nullptr && query.entity == "inventory" && !is_paged(query) && query.order.empty();
    const std::optional<std::string> indexed = plain ? inner.nodes_by_index(*only) : std::nullopt;
    return is_in({std::string(outer.source().node_id)},
                 indexed ? *indexed : subquery(query, inner, {std::string(inner.source().node_id)}));
  }

  std::string related(FieldWriter& outer, const Query& query) {
    FieldWriter inner = fields_of(query);
    if (query.summarises()) {
      throw error_at(query.position, Error("query-grouping", "a subquery without 'in' cannot have 'group by'"));
    }
    const Source& ours = outer.source();
    const Source& theirs = inner.source();
    const auto [our_names, their_names] = linking_fields(outer.entity().name, query.entity);
    if (!our_names.empty() && outer.has_field(our_names[0]) && inner.has_field(their_names[0])) {
      const auto sql_of = [](FieldWriter& fields, const std::vector<std::string_view>& names) {
        return strings_of(names,
                          [&](std::string_view name) { return fields.comparable(column_named(name).field).sql; });
      };
      const std::vector<std::string> left = sql_of(outer, our_names);
      return is_in(left, subquery(query, inner, sql_of(inner, their_names)));
    }
    if (!ours.report_id.empty() && !theirs.report_id.empty() && outer.entity().name != query.entity) {
      return is_in({std::string(ours.report_id)}, subquery(query, inner, {std::string(theirs.report_id)}));
    }
    if (!ours.node_id.empty() && !theirs.node_id.empty()) return has_same_node(outer, query, inner);
    throw error_at(query.position,
                   Error("query-entity", "a subquery of {} within {} needs 'in'", query.entity, outer.entity().name));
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
    const bool by_name = left.size() == 1 && left[0] == "n.certname" && right[0] == left[0] && !query.summarises();
    return by_name ? has_same_node(outer, query, inner) : is_in(left, subquery(query, inner, right));
  }

  std::string test(FieldWriter& fields, const Condition& condition) {
    using enum Condition::Test;
    if (condition.test == Related) return related(fields, *condition.query);
    if (condition.test == InQuery) return in_query(fields, condition);
    if (condition.operands.empty()) {
      const std::optional<Query> search = fields.as_search_of_leaves(condition);
      return search ? related(fields, *search) : fields.test(condition);
    }
    auto tests = strings_of(condition.operands, [&](const Condition& operand) { return test(fields, operand); });
    if (condition.test == Not) return fmt::format("NOT ({})", tests[0]);
    // A bracket takes a third as much of SQLite's parser's stack if nothing comes before it.
    const auto deepest = std::ranges::max_element(condition.operands, {}, nesting_of);
    if (nesting_of(*deepest) > 1) std::swap(tests[0], tests[deepest - condition.operands.begin()]);
    return chained(std::move(tests), condition.test == And ? " AND " : " OR ");
  }

  std::string_view text_;
  SqlWriter sql_;
  std::vector<std::string> subqueries_;
};

}  // namespace

Statement translate(const Query& query, Database::Dialect dialect, int64_t most_rows) {
  return Translator(query.text, dialect).statement(query, most_rows);
}

Statement translate_count(Query query, Database::Dialect dialect) {
  query.order.clear();
  query.limit = query.offset = std::nullopt;
  if (query.summarises()) return Translator(query.text, dialect).group_count(query);
  query.columns = {{.function = "count"}};
  return translate(query, dialect);
}

}  // namespace bunraku::pql
