#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "support/function_ref.h"

// PuppetDB's entities and their fields, in terms of the tables of schema.cpp.
namespace bunraku::pql {

enum class FieldType : uint8_t {
  String,
  Number,
  Boolean,
  Time,
  Strings,   ///< A JSON array of strings.
  Json,      ///< Any JSON value, compared whole.
  Document,  ///< A JSON value that a dotted path may enter.
  // These can only be shown. Their SQL gives a report's hash, and for Attachment its JSON straight after.
  Attachment,
  Events,
  // These can only be tested.
  Tag,
  NodeState,
  Latest,
};

constexpr bool is_json(FieldType type) {
  return type == FieldType::Strings || type == FieldType::Json || type == FieldType::Document;
}
constexpr bool can_be_shown(FieldType type) { return type < FieldType::Tag; }
constexpr bool can_be_tested(FieldType type) { return type != FieldType::Attachment && type != FieldType::Events; }

struct EntityField {
  enum class Quirk : uint8_t {
    None,
    FactRows,   ///< A Document whose members are rows of the table `facts`. `sql` gives the node's id.
    FactRow,    ///< A Document that is the row of that table with the field's name. `sql` is the same.
    Any,        ///< `= "any"` asks nothing.
    JsonValue,  ///< PuppetDB keeps it as JSON, so a number or a missing value is merely unequal to a string.
  };

  std::string_view name;
  FieldType type;
  std::string_view sql;  ///< For NodeState, the test that the node is active.
  Quirk quirk = Quirk::None;
};

struct Condition;
struct Query;

struct Entity {
  std::string_view name;
  std::string_view tables;  ///< What follows FROM. Empty for an entity of PuppetDB's that we do not support.
  std::string_view order;   ///< Tells every two rows apart, so that pages and catalogs come out the same each time.
  std::span<const EntityField>
      fields;  ///< If one is a NodeState, a query that does not mention it gives active nodes only.
  /// The SQL for the ids by which a subquery without `in` is joined. Empty if a row has no node, or no report.
  std::string_view node_id;
  std::string_view report_id;
  /// Replaces `tables` where SQLite needs help with the order of joins.
  std::string_view (*tables_for_sqlite)(const Query& query) = nullptr;
};

std::span<const Entity> all_entities();

/// The first test that every row must pass and for which `wanted` is true, or null.
const Condition* required_test(const Query& query, FunctionRef<bool(const Condition&)> wanted);

}  // namespace bunraku::pql
