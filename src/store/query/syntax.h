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

// The tree of a query in PQL, PuppetDB's query language. Each `place` is a byte offset in the query's text.
namespace bunraku::pql {

constexpr size_t kMostBytes = size_t{1} << 20;
/// Of brackets, `!` and subqueries together; and, counted apart, of the steps in a path.
constexpr size_t kMostNesting = 20;
/// Conditions and columns together. A list after `in` counts as one.
constexpr size_t kMostTerms = 1000;

/// `certname`, or `facts.os."a.b".list[0]`.
struct Field {
  std::string name;
  Array path;        ///< A String for each key, and an Integer for each `[N]`.
  std::string text;  ///< As written, which is its key in a row.
  size_t place = 0;
};

/// A field, or a function of one. `count()` has a field without a name.
struct Column {
  Field field;
  std::string function;
  size_t place = 0;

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
  size_t value_place = 0;
  std::unique_ptr<Query> query;  ///< For InQuery and Related.
};

struct Ordering {
  Column column;
  bool descending = false;
};

struct Query {
  std::string entity;
  size_t place = 0;
  std::vector<Column> columns;  ///< None means all.
  std::optional<Condition> filter;
  std::vector<Column> groups;
  std::vector<Ordering> order;
  std::optional<int64_t> limit;
  std::optional<int64_t> offset;
  size_t filter_place = 0;  ///< Of the `{`.
  size_t paging_place = 0;  ///< Where `order by`, `limit` and `offset` begin, or would.

  /// Whether a row stands for a group of rows.
  bool summarises() const;
};

/// Throws Error "query-syntax", "query-unsupported" or "query-too-large". Names are not checked here.
Query parse(std::string_view text);

/// `error`, showing that place in the query. It is no Location, since those keep their text for ever.
Error pointing_at(Error error, std::string_view text, size_t place);

}  // namespace bunraku::pql
