#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "classify/pieces.h"
#include "support/source.h"
#include "value/value.h"

namespace bunraku {
class KeyLocations;
}

namespace bunraku::inventory {

/// A value as one file has it, before it is merged and its references are resolved.
struct Item final : Cell {
  enum class Shape : uint8_t { Scalar, List, Map, Expression };

  /// A list's entry has only a location and an item.
  struct Entry {
    Value key;   ///< As written.
    Value name;  ///< The key where maps are merged: as Python's text, and without its prefix.
    bool overrides = false;
    bool constant = false;
    Location location;
    Ref<const Item> item;
  };

  Shape shape = Shape::Scalar;
  /// Whether there is no expression in it, at any depth. Only then does `value` stand for it.
  bool settled = true;
  /// Whether every key is its own name, in it and in the maps that it holds directly.
  bool keys_are_names = true;
  Value value;        ///< An Expression has its text here.
  size_t weight = 1;  ///< A measure of its size when written out.
  std::vector<Entry> entries;
  std::vector<Piece> pieces;  ///< Of an Expression.
};

class ItemBuilder {
 public:
  /// For a document that was parsed with `locations`.
  ItemBuilder(const Config& config, const KeyLocations& locations) : config_(&config), locations_(&locations) {}
  /// For facts and the answers to queries, in which no string and no key has a meaning.
  ItemBuilder() = default;

  /// `location` is that of `value`. Throws Error for a malformed reference.
  Ref<const Item> build(const Value& value, Location location);
  /// The map whose keys are those of `entries`, which may repeat.
  static Ref<const Item> map_of(std::vector<Item::Entry> entries);

 private:
  Ref<const Item> build_scalar(const Value& value, Location location) const;
  Ref<const Item> build_container(const Value& value, Location location);
  void name_entry(Item::Entry& entry) const;

  const Config* config_ = nullptr;
  const KeyLocations* locations_ = nullptr;
  std::unordered_map<const Cell*, Ref<const Item>> shared_;  ///< What YAML's aliases share is built once.
};

}  // namespace bunraku::inventory
