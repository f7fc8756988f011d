#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "classify/item.h"

namespace bunraku::inventory {

/// An entry of `classes`.
struct ClassMention {
  Value name;  ///< A String, with leading dots worked out and references not.
  Location location;
  std::vector<Piece> pieces;  ///< Empty unless the name holds references.
  /// For a relative name in an init.yml. reclass starts from the directory above the file's, and its manual from the
  /// file's own: this is the manual's reading.
  std::shared_ptr<const ClassMention> by_manual = {};

  /// Throws Error if `name` cannot be a class's.
  static ClassMention make(std::string_view name, Location location, const Config& config);
};

/// An entry of `applications`.
struct ApplicationMention {
  Value name;  ///< A String, without the `~`.
  Location location;
  bool removes = false;
};

/// What one file says, be it a node's or a class's.
struct Entity final : Cell {
  uint32_t file = 0;  ///< As in a Location.
  std::vector<ClassMention> classes;
  std::vector<ApplicationMention> applications;
  /// Maps, or null.
  Ref<const Item> parameters;
  Ref<const Item> exports;
  std::string environment;
  /// Whether the word is anywhere in the file. If no file of a node has it, the node reads no facts.
  bool mentions_facts = false;

  /// `name` is the node's or class's, from which relative names of classes start. `is_index` says that the file is a
  /// directory's init.yml. Throws Error.
  static Ref<const Entity> parse(uint32_t file, std::string_view name, bool is_index, const Config& config);
};

}  // namespace bunraku::inventory
