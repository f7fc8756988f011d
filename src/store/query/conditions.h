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

/// Names the fields of one entity, and writes the tests of a field against a value. Errors point into `text`.
class FieldWriter {
 public:
  FieldWriter(const Entity& entity, std::string_view text, SqlWriter& sql) : entity_(entity), text_(text), sql_(sql) {}

  const Entity& entity() const { return entity_; }

  /// The value of a field that can be shown.
  Operand shown(const Field& field);
  /// The same, of one that can be compared too.
  Operand comparable(const Field& field);
  /// For any Condition that has neither operands nor a subquery. Empty for one that asks nothing, such as
  /// `node_state = "any"`, which PuppetDB leaves out even from an `or`.
  std::string test(const Condition& condition);
  /// Whether `test_by_scan` can take the condition.
  bool is_fact_test(const Condition& condition) const;
  /// As `test`, by one scan of a fact's rows in place of a search for each node. It is false where `test` may be
  /// unknown, so it must not be negated.
  std::string test_by_scan(const Condition& condition);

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

  std::string node_state(const Condition& condition) const;
  std::string document_equals(const Condition& condition);
  std::string equal(const Condition& condition, const Operand& left);
  std::string compare(const Condition& condition, const Operand& left);
  std::string match(const Condition& condition, const Operand& left);
  std::string in_list(const Condition& condition, const Operand& left);

  const Entity& entity_;
  std::string_view text_;
  SqlWriter& sql_;
  bool scanning_ = false;
};

}  // namespace bunraku::pql
