#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "classify/inventory.h"
#include "classify/node_key.h"
#include "environment/settings.h"
#include "value/value.h"

namespace bunraku {

/// What a classifier says about a node.
struct Classification {
  struct Class {
    std::string name;
    /// A Hash for a class that is declared like a resource; Undef or an empty Hash for one that is only included.
    Value parameters;
  };

  std::vector<Class> classes;
  /// Variables for the top scope. They hide facts of the same name.
  Hash parameters;
  /// Empty if the classifier leaves the choice to the node.
  std::string environment;
  /// Of two with one name, the later wins.
  std::vector<NodeKey> keys;
  /// Where all of this came from, if from an inventory; otherwise null.
  std::shared_ptr<const InventoryNode> inventory_node;
  /// The inventory has no such node, so it compiles only if a node definition other than `default` matches it.
  bool unlisted = false;

  /// Adds `more_classes` (each name with a Hash of parameters, or undef) and `data`, which beats what is there. Every
  /// entry of `data` becomes one of `keys`, and those without `::` become variables too.
  void overlay(const Hash& more_classes, const Hash& data);
};

/// What Puppet makes of an inventory's node: its applications are classes, its parameters with `::` in their names
/// are `keys`, and the others are variables.
Classification classification_of(InventoryNode node);
/// The same as an external classifier prints it. Puppet takes parameters only for the classes that it is told of, so
/// the other keys stay among the variables.
Value external_classification(const Classification& classification);

/// The classifier that `node_terminus` names, for any number of nodes in turn; `plain` says nothing.
class Classifier {
 public:
  /// Both must outlive it. `saved` is for an inventory's queries. It reads no file before the first node.
  explicit Classifier(const Settings& settings, SavedFacts* saved = nullptr)
      : settings_(settings), saved_facts_(saved) {}

  /// Null unless `node_terminus` is `inventory`.
  Inventory* inventory();
  /// Has an inventory check its files again at its next use, which is where a mistake in them is reported.
  void refresh() { stale_ = inventory_ != nullptr; }

  /// Throws Error if the classifier fails. No fact is resolved that it does not read.
  Classification classify(std::string_view node_name, FactsOnDemand facts);
  Classification classify(std::string_view node_name, Facts& facts) {
    return classify(node_name, [&] { return &facts; });
  }

 private:
  const Settings& settings_;
  SavedFacts* saved_facts_;
  std::unique_ptr<Inventory> inventory_;
  bool stale_ = false;
};

}  // namespace bunraku
