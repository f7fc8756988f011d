#pragma once

#include <span>
#include <string>
#include <string_view>

#include "store/database.h"
#include "store/query/entities.h"

namespace bunraku::pql {

/// Pieces of one statement, for either database. Every `std::string_view` is SQL, and every Value is bound as a
/// parameter, so nothing that a user wrote becomes SQL. Equal arguments give equal pieces, as GROUP BY requires.
class SqlWriter {
 public:
  explicit SqlWriter(Database::Dialect dialect) : sqlite_(dialect == Database::Dialect::Sqlite) {}

  const Array& parameters() const { return parameters_; }

  /// `sql` with each mark, such as `{items}`, in this database's words. sql_writer.cpp lists them.
  std::string without_marks(std::string sql) const;

  /// A String or a number.
  std::string scalar(const Value& value);
  std::string json(const Value& data);
  /// What may follow IN, for an Array of Strings, of numbers, or of any data to compare with a `key`.
  std::string strings(const Value& list);
  std::string numbers(const Value& list);
  std::string keys(const Value& list);
  /// An Array as a column of the type Path holds it, and what may follow IN for a list of such.
  std::string path(const Value& steps);
  std::string paths(const Value& list);

  /// A fact of a node.
  std::string fact(std::string_view node_id, const Value& name);
  /// The ids of the nodes with such a fact that passes `test`, in which the fact is `kFactValue`. It reads the fact of
  /// every node, in one scan.
  std::string nodes_by_scan(const Value& name, std::string_view test);
  /// The same from fact_index.h, for the nodes that have one of `terms`.
  std::string nodes_by_index(const Array& terms, const Value& name, std::string_view test);
  static constexpr std::string_view kFactValue = "scanned.value";
  /// As one object.
  std::string all_facts(std::string_view node_id) const;
  /// The JSON text of an Attachment.
  std::string attachment(const EntityField& field) const;

  /// NULL where the path leads nowhere. If `loosely`, a key of digits is also a position in an array.
  std::string member(std::string_view json, std::span<const Value> path, bool loosely);
  /// What to compare, sort and group JSON by.
  std::string key(std::string_view json) const;
  /// A string without its quotes, NULL for null, and anything else as JSON text.
  std::string text(std::string_view json) const;
  /// NULL unless it is a number or a string of one.
  std::string number(std::string_view json) const;

  /// "string", "number", "boolean", "null", "array" or "object".
  std::string type_name(std::string_view json) const;
  /// `to_string()`.
  std::string formatted_time(std::string_view time, const Value& format);
  std::string formatted_number(std::string_view number, const Value& format);

  std::string is_number(std::string_view json) const;
  std::string equals(std::string_view json, const Value& data);
  /// Whether it is an array with all that `list` has.
  std::string contains(std::string_view json, const Value& list);
  /// The same for one String and an array of strings, but faster.
  std::string has_string(std::string_view json, const Value& string);
  std::string matches(std::string_view text, const Value& pattern);
  /// Whether any string in the array does.
  std::string any_matches(std::string_view json, const Value& pattern);

 private:
  std::string as_json_text(const EntityField& field) const;
  std::string children(const Children& rows) const;
  std::string bind(const Value& value, std::string_view postgresql_type);
  /// The form for this database, with its `{0}` and `{1}` filled in.
  std::string for_dialect(std::string_view sqlite, std::string_view postgresql, std::string_view first,
                          std::string_view second = "") const;

  bool sqlite_;
  Array parameters_;
  Hash placeholders_;  ///< By value and type.
};

}  // namespace bunraku::pql
