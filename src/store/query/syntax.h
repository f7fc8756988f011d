#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "value/value.h"

// The tree of a query in PQL, PuppetDB's query language. Each `position` is a byte offset in the query's text.
// A tree that the program builds has no positions.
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
  Array path;        ///< A String for each key, and an Integer for each `[N]`.
  std::string text;  ///< As written, which is its key in a row.
  size_t position = kNoPosition;
};

/// A field, or a function of one. `count()` has a field without a name.
struct Column {
  Field field;
  std::string function;
  size_t position = kNoPosition;

  const std::string& key() const { return function.empty() ? field.text : function; }
};

struct Query;

struct Condition {
  enum class Test : uint8_t { And, Or, Not, Equal, Compare, Match, IsNull, IsNotNull, InList, InQuery, Related };

  Test test = Test::And;
  std::vector<Condition> operands;  ///< For And, Or and Not. `!=` and `!~` are a Not.
  std::vector<Field> fields;        ///< One, but any number for InQuery.
  std::string_view comparison;      ///< For Compare: `<`, `<=`, `>` or `>=`.
  Value value;
  size_t value_position = kNoPosition;
  std::shared_ptr<const Query> query;  ///< For InQuery and Related.
};

struct Ordering {
  Column column;
  bool descending = false;
};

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

  /// Whether a row stands for a group of rows.
  bool summarises() const;
};

/// Throws Error "query-syntax", "query-unsupported" or "query-too-large". Names are not checked here.
Query parse(std::string_view text);
/// Parses a field that is given apart from a query, and so has no position.
Field parse_field(std::string_view text);
/// The PQL for a tree, to send to a site's own PuppetDB.
std::string to_pql(const Query& query);

/// A column without a path.
Column column_named(std::string_view name);
/// `field = "value"`.
Condition field_is(std::string_view field, std::string_view value);
/// `entity[columns] { conditions }`, with `and` between the conditions.
Query make_query(std::string_view entity, const std::vector<std::string_view>& columns,
                 std::vector<Condition> conditions = {});

/// `error`, showing a position in the query. A Location would keep the query in memory for ever.
Error pointing_at(Error error, std::string_view text, size_t position);

}  // namespace bunraku::pql
