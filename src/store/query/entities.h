#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "support/function_ref.h"

// PuppetDB's entities and their fields, in terms of the tables of schema.cpp. The SQL may have the marks that
// `SqlWriter::without_marks` replaces.
namespace bunraku::pql {

enum class FieldType : uint8_t {
  String,
  Number,
  Boolean,
  Time,
  Strings,     ///< A JSON array of strings.
  Path,        ///< The text of a JSON array of keys and positions.
  Json,        ///< Any JSON value, compared whole.
  Document,    ///< A JSON value that a dotted path may enter.
  Attachment,  ///< JSON text that can only be shown, and in which the order of keys means nothing.
  // These can only be tested.
  Tag,
  NodeState,
  Latest,
};

constexpr bool is_json(FieldType type) {
  return type == FieldType::Strings || type == FieldType::Json || type == FieldType::Document;
}
constexpr bool can_be_shown(FieldType type) { return type < FieldType::Tag; }
constexpr bool can_be_tested(FieldType type) { return type != FieldType::Attachment; }

struct Children;

struct EntityField {
  enum class Quirk : uint8_t {
    None,
    FactRows,   ///< A Document whose members are rows of the table `facts`. `sql` gives the node's id.
    FactRow,    ///< A Document that is the row of that table with the field's name. `sql` is the same.
    Any,        ///< `= "any"` asks nothing.
    JsonValue,  ///< PuppetDB keeps it as JSON, so a number or a missing value is merely unequal to a string.
    Unlisted,   ///< A row has it only if the query names it.
    Extra,      ///< The same, or if the query is `with_extras`.
    Anchored,   ///< A Path of which `~>` must match each step whole.
    Leaf,       ///< The path or the value of a leaf of a fact.
  };

  std::string_view name;
  FieldType type;
  std::string_view sql;
  Quirk quirk = Quirk::None;
  /// For an Attachment that PuppetDB wraps as `{"data": ..., "href": ...}`: the SQL for the path below /pdb/query/v4.
  std::string_view href;
  const Children* children = nullptr;  ///< In place of `sql`.
};

/// Rows that another row has as a list. Their tables' aliases must differ from those of its own.
struct Children {
  std::span<const EntityField> fields;
  std::string_view rest;  ///< What follows FROM.
};

struct Table {
  std::string_view sql;        ///< Its last word is its alias.
  std::string_view condition;  ///< It may name only this table and earlier ones.
  /// Left out unless the statement uses its alias. So it must give each row exactly one partner.
  bool optional = false;
};

/// One way to find the rows of an entity.
struct Source {
  std::span<const Table> tables;
  std::string_view order;  ///< Tells every two rows apart, so that pages and catalogs come out the same each time.
  /// The SQL for the ids by which a subquery is joined. Empty if a row has no node, or no report.
  std::string_view node_id;
  std::string_view report_id;
  /// If there is one, a page's rows are chosen by it before their wide fields are worked out.
  std::string_view row_id;
  bool fixed_order = false;  ///< SQLite must join the tables in the order given.
  std::string_view count = "count(*)";
};

struct Condition;
struct Query;

struct Entity {
  std::string_view name;
  /// If one is a NodeState, a query that does not mention it gives active nodes only.
  std::span<const EntityField> fields;
  const Source& source;
  /// A faster source for this query, or null.
  const Source* (*shortcut)(const Query& query) = nullptr;
};

std::span<const Entity> all_entities();

/// The first test that every row must pass and for which `wanted` is true, or null.
const Condition* required_test(const Query& query, FunctionRef<bool(const Condition&)> wanted);
/// The one that is `field = VALUE`.
const Condition* required_value(const Query& query, std::string_view field);
/// For fact_contents: the `path = [...]` that makes a walk through the fact needless, since it has only keys.
const Condition* required_leaf(const Query& query);

}  // namespace bunraku::pql
