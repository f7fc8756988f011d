#pragma once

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

 private:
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
};

}  // namespace bunraku::pql
