#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "classify/entity.h"
#include "classify/inventory.h"
#include "classify/storage.h"

namespace bunraku::inventory {

/// A node's tree of classes, and the order in which its files are merged.
struct Lineage {
  /// One mention of a class; or the node; or parameters that no file of its own gives.
  struct Member {
    enum class Role : uint8_t { Node, Class, Repeated, Missing, Automatic };

    Role role = Role::Class;
    Value name;
    Ref<const Entity> entity;  ///< Null if Repeated or Missing.
    size_t parent = 0;
    size_t depth = 0;
    Location mention;
  };

  /// Each comes before its parent classes. The first is the node.
  std::vector<Member> members;
  /// Positions among `members`, weakest first.
  std::vector<size_t> merge_order;
  /// Strings, in reclass's order, which is not that of merging. Only the first has references resolved.
  Array classes;
  Array classes_as_written;
  std::string environment;
  bool environment_chosen = false;

  /// Strings, in order.
  Array applications() const;
  /// False if it is plain, without resolving anything, that no reference leads to a fact.
  bool may_read_facts() const;
  /// The lines by which the node came to have a member, from the nearest.
  std::vector<InventoryNode::Origin> route_to(size_t member) const;
  /// "web1 -> debian -> unix".
  std::string path_of(size_t member) const;
  /// The same for the member whose file holds `location`; empty if there is none.
  std::string path_to(Location location) const;
};

/// What the evaluation of one node needs from outside its files.
struct LineageContext {
  FactsOnDemand facts;
  /// Answers a query from a node in an environment, given the value that each of its tests compares with.
  FunctionRef<Ref<const Item>(const Query&, const std::string& environment, const Array& operands)> ask;
  bool facts_were_read = false;
};

/// The environment of a node whose file says `entity`.
std::string environment_of(const Entity& entity, const Config& config);

/// Throws Error for a cycle, a missing class or an invalid file.
Lineage trace_lineage(Storage& storage, Storage::File& node, LineageContext& context);
/// Throws the same for the parents of a class, as far as they are the same for every node.
void check_class_lineage(Storage& storage, Storage::File& class_file);

}  // namespace bunraku::inventory
