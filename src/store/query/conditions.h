#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "store/query/entities.h"
#include "store/query/sql_writer.h"
#include "store/query/syntax.h"

namespace bunraku::pql {

/// A field, or a function of one, as SQL.
struct Operand {
  std::string sql;
  FieldType type;
};

/// ISO 8601, or milliseconds since 1970.
std::optional<EpochMillis> time_in_query(const Value& value);

/// Names the fields of one query's entity, and writes the tests of a field against a value. Errors point into `text`.
class FieldWriter {
 public:
  FieldWriter(const Entity& entity, const Query& query, std::string_view text, SqlWriter& sql);

  const Entity& entity() const { return entity_; }
  const Source& source() const { return source_; }
  bool has_field(std::string_view name) const;

  /// The value of a field that can be shown.
  Operand shown(const Field& field);
  /// The same, of one that can be compared too.
  Operand comparable(const Field& field);
  /// `to_string()` or `jsonb_typeof()`.
  Operand called(const Column& column);
  /// For event-counts: one of its four counts, if the field is one.
  std::optional<Operand> event_count(const Field& field) const;

  /// For any Condition that has neither operands nor a subquery. Empty for one that asks nothing, such as
  /// `node_state = "any"`, which PuppetDB leaves out even from an `or`.
  std::string test(const Condition& condition);
  std::string is_active() const;
  /// What the query's own tests imply, in a form that an index serves.
  std::vector<std::string> narrowing();
  /// A SELECT of exactly the nodes that pass `condition`, if the index of facts has them.
  std::optional<std::string> nodes_by_index(const Condition& condition);
  /// If `field` has `match()` in it, the test as a subquery of fact_contents.
  std::optional<Query> as_search_of_leaves(const Condition& condition) const;

 private:
  /// The row of the table `facts` in which a field's value lies, and the path from there.
  struct FactPath {
    Value name;
    std::span<const Value> rest;
  };

  std::optional<FactPath> fact_path(const Field& field) const;
  const EntityField& find(const Field& field) const;
  Operand operand(const Field& field, bool loosely = false);
  Error unsuitable(const Condition& condition, std::string_view wanted) const;
  Value literal(const Condition& condition, FieldType type, const Value& value) const;
  Value checked_pattern(const Condition& condition, const Value& pattern) const;

  std::string direct_test(const Condition& condition);
  std::string test_of_fact_row(const Condition& condition);
  Array index_terms(const Condition& condition) const;
  const Condition* test_to_scan_for() const;

  std::string node_state(const Condition& condition) const;
  std::string document_equals(const Condition& condition);
  std::string equal(const Condition& condition, const Operand& left);
  std::string compare(const Condition& condition, const Operand& left);
  std::string match(const Condition& condition, const Operand& left);
  std::string match_step(const Condition& condition, const std::string& json, const Value& step);
  std::string match_path(const Condition& condition, const Operand& left);
  std::string in_list(const Condition& condition, const Operand& left);

  const Entity& entity_;
  const Query& query_;
  const Source& source_;
  std::string_view text_;
  SqlWriter& sql_;
  const Condition* leaf_;  ///< The query's `required_leaf`.
  bool names_nodes_;       ///< They are then likely to be few, and to read their facts is faster than any search.
  const Condition* scanned_ = nullptr;
  bool scanning_ = false;
};

}  // namespace bunraku::pql
