#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "classify/lineage.h"

namespace bunraku::inventory {

/// Merges the files of a lineage and resolves their references.
///
/// Each position in the result is a Slot, which holds what every file says there. A slot is worked out only when
/// something needs it, and one level at a time, so a reference can read one key of a map whose other keys depend on
/// that reference. What no file adds to is shared with the file that has it.
class Resolver {
 public:
  struct Failure {
    Path path;
    Error error;
  };

  /// It merges the members that `lineage` has in its order now. All three must outlive it.
  Resolver(const Config& config, const Lineage& lineage, LineageContext& context);

  /// Hashes. Both throw Error.
  Value parameters() { return resolve_root(parameters_); }
  Value exports() { return resolve_root(exports_); }
  /// The exports less those that fail, which are added to `failures`.
  Value working_exports(std::vector<Failure>& failures);
  /// A string that is not among the parameters but may refer to them.
  std::string render(const std::vector<Piece>& pieces, Location location);

 private:
  struct Slot;

  /// What one file says at a slot: an item, or another slot to which it refers.
  struct Layer {
    const Item* item = nullptr;
    Slot* target = nullptr;
    Location location;
    /// Whether a map's keys are taken as names even if no other is merged with it. In reclass they are not inside a
    /// list, or below a key with a prefix.
    bool named = false;
    bool overrides = false;
    bool constant = false;

    Item::Shape shape() const;
    bool is_null() const;
    bool is_container() const { return shape() != Item::Shape::Scalar; }
  };

  struct Slot {
    enum class State : uint8_t { Closed, Opening, Open, Resolving, Resolved };

    const Slot* parent = nullptr;
    Value key;  ///< A map's key or a list's index; undef at the top.
    uint32_t depth = 0;
    State state = State::Closed;
    bool expanded = false;
    /// Once it is open, only those that count: one scalar, or any number of lists, or of maps.
    std::vector<Layer> layers;
    Slot* body = nullptr;  ///< Once it is open: itself, or the slot that it merely refers to.
    std::vector<Slot*> children;
    Hash positions;  ///< Of a map's children, by key.
    Value value;
    size_t weight = 1;
  };

  class Visit;

  // Merging, in resolver.cpp.
  Slot& make_root(Ref<const Item> Entity::* section);
  Slot& add_child(Slot& parent, Value key);
  Slot& open(Slot& slot);
  std::vector<Layer> merge_layers(const Slot& slot);
  void merge_one(const Slot& slot, std::vector<Layer>& merged, const Layer& layer);
  void expand(Slot& body);
  void add_layer(Slot& body, const Value& key, const Layer& layer);
  const Slot& resolve(Slot& slot);
  static bool take_settled(Slot& body);
  void gather_children(Slot& body);
  Value resolve_root(Slot& root);
  std::optional<Value> resolve_what_works(Slot& slot, std::vector<Failure>& failures, size_t most);
  const Item* hold(Ref<const Item> item);
  const Item* hold(const Value& value, Location location) { return hold(ItemBuilder().build(value, location)); }

  // References, in references.cpp.
  Layer evaluate(const Layer& layer);
  Layer follow(const Piece& piece, Location location);
  Layer follow_path(const Path& path, std::string_view text, Location location);
  Slot* step(Slot& body, const Path& path, size_t& at);
  Layer read_fact(const Path& path, std::string_view text, Location location);
  Layer ask(const Query& query, Location location);
  Value value_of(const Layer& layer);

  // Errors, in resolver_errors.cpp.
  static Path path_of(const Slot& slot);
  std::string name_of(const Slot& slot) const;
  Error cycle_through(const Slot& slot) const;
  Error type_clash(const Slot& slot, const Layer& earlier, const Layer& later) const;
  Error changed_constant(const Slot& slot, const Layer& constant, const Layer& later) const;
  Error missing_reference(std::string_view text, Location location) const;
  Error too_large(Location location) const;
  static Error grouped(const std::vector<Failure>& failures);
  Error located(Error error, Location location) const;

  const Config& config_;
  const Lineage& lineage_;
  LineageContext& context_;
  std::deque<Slot> slots_;
  std::vector<Ref<const Item>> held_;
  Slot& parameters_;
  Slot& exports_;
  std::vector<const Slot*> visiting_;
  size_t bytes_rendered_ = 0;
};

/// How many of the keys from `path[at]` on make up one key that `has` knows; 0 if none do. With the usual delimiter a
/// key such as `ntp::servers` has been split in three.
size_t match_key(const Path& path, size_t at, std::string_view delimiter, FunctionRef<bool(std::string_view)> has);

/// Whether `error` says that a reference leads nowhere.
bool is_missing_reference(const Error& error);

}  // namespace bunraku::inventory
