#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// PuppetDB's entities and their fields, in terms of the tables of schema.cpp.
namespace bunraku::pql {

enum class FieldType : uint8_t {
  Text,
  Number,
  Boolean,
  Time,
  Texts,     ///< A JSON array of strings.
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
  return type == FieldType::Texts || type == FieldType::Json || type == FieldType::Document;
}
constexpr bool can_be_shown(FieldType type) { return type < FieldType::Tag; }
constexpr bool can_be_tested(FieldType type) { return type != FieldType::Attachment && type != FieldType::Events; }

struct EntityField {
  std::string_view name;
  FieldType type;
  /// Empty for the `facts` and `trusted` of `inventory`, which are rows of the table `facts`.
  std::string_view sql;
};

struct Entity {
  std::string_view name;
  std::string_view tables;  ///< What follows FROM. `n` is always the node, and `p` any report.
  std::string_view order;   ///< Tells every two rows apart, so that pages and catalogs come out the same each time.
  std::span<const EntityField> fields;
  bool has_report = false;
};

std::span<const Entity> all_entities();

}  // namespace bunraku::pql
