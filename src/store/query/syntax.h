#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/clock.h"
#include "support/error.h"
#include "value/value.h"

// The tree of a query in PQL or AST, PuppetDB's two query languages. Each `position` is a byte offset in the text of
// PQL. A tree that comes from an AST, or that the program builds, has no positions.
namespace bunraku::pql {

constexpr size_t kMostBytes = size_t{1} << 20;
/// Of brackets, `!` and subqueries together; and, counted apart, of the steps in a path.
constexpr size_t kMostNesting = 20;
/// Conditions and columns together. A list after `in` counts as one.
constexpr size_t kMostTerms = 1000;
constexpr size_t kNoPosition = SIZE_MAX;

/// `certname`, or `facts.os."a.b".list[0]`.
struct Field {
  std::string name;
  Array path;        ///< A String for each key, an Integer for each `[N]`, and `[PATTERN]` for each `match()`.
  std::string text;  ///< As written, which is its key in a row.
  size_t position = kNoPosition;
};

/// A field, or a function of one. `count()` has a field without a name.
struct Column {
  Field field;
  std::string function;
  size_t position = kNoPosition;
  std::string format;  ///< For `to_string`.

  const std::string& key() const { return function.empty() ? field.text : function; }
  /// Whether it is a function of many rows, such as `count`.
  bool aggregates() const;
};

struct Query;

struct Condition {
  enum class Test : uint8_t {
    And,
    Or,
    Not,
    Equal,
    Compare,
    Match,
    MatchPath,
    IsNull,
    IsNotNull,
    InList,
    InQuery,
    Related
  };

  Test test = Test::And;
  std::vector<Condition> operands;  ///< For And, Or and Not. `!=` and `!~` are a Not.
  std::vector<Field> fields;        ///< One, but any number for InQuery.
  std::string_view comparison;      ///< For Compare: `<`, `<=`, `>` or `>=`.
  Value value;
  size_t value_position = kNoPosition;
  std::shared_ptr<const Query> query;  ///< For InQuery and Related.
  std::optional<Column> call;          ///< If set, what is tested is this function of the field.
  /// For an AST's `["parameter", NAME]`: a list must be the same whole, and a missing value fails every test.
  /// For MatchPath: a step may also be an Array of the very key.
  bool whole_value = false;
};

struct Ordering {
  Column column;
  bool descending = false;
};

struct TimeWindow {
  EpochMillis start = 0;
  EpochMillis end = 0;
};

/// What the fields `failures`, `successes`, `noops` and `skips` count. Only event-counts has them.
enum class Counting : uint8_t { Nothing, Events, Nodes };

struct Query {
  std::string entity;
  size_t position = kNoPosition;
  std::vector<Column> columns;  ///< None means all.
  std::optional<Condition> filter;
  std::vector<Column> groups;
  std::vector<Ordering> order;
  std::optional<int64_t> limit;
  std::optional<int64_t> offset;
  std::string_view text;  ///< What the outermost query was parsed from, which must outlive it.

  // Only a route sets these.
  bool with_inactive = false;  ///< Whether a query that does not mention `node_state` has inactive nodes too.
  bool with_extras = false;    ///< Whether a row has the fields that come only on request.
  /// Keeps events to the last one, in this time, of each property of each resource of each node.
  std::optional<TimeWindow> last_events;
  Counting counting = Counting::Nothing;
  std::optional<Condition> group_filter;

  /// Whether a row stands for a group of rows.
  bool summarises() const;
};

/// PQL, or an AST that starts with "from", as JSON. Throws Error "query-syntax", "query-unsupported" or
/// "query-too-large". Names are not checked here.
Query parse(std::string_view text);
/// The same for an AST that is sent to the route of `entity`, and so needs no "from".
Query parse_ast(std::string_view text, std::string_view entity);
/// Parses a field as an AST writes it.
Field parse_field(std::string_view text);
/// Throws Error "query-unsupported" unless there is such a function.
void check_function_name(std::string_view name);
/// `parse_json`, but it refuses an escape that JSON lacks. Ruby's reader would quietly take "\d" for "d".
Value parse_strict_json(std::string_view text);
/// The PQL for a tree that PQL can express, to send to a site's own PuppetDB.
std::string to_pql(const Query& query);

/// A column without a path.
Column column_named(std::string_view name);
/// `field = "value"`.
Condition field_is(std::string_view field, std::string_view value);
/// Adds a condition that every row must pass.
void require(Query& query, Condition condition);
/// `entity[columns] { conditions }`, with `and` between the conditions.
Query make_query(std::string_view entity, const std::vector<std::string_view>& columns,
                 std::vector<Condition> conditions = {});

/// `error`, showing a position in the query. A Location would keep the query in memory for ever.
Error pointing_at(Error error, std::string_view text, size_t position);

}  // namespace bunraku::pql
