#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/function_ref.h"
#include "value/value.h"

namespace bunraku {

class Facts;

namespace inventory {
struct Config;
struct Lineage;
class Peers;
class Storage;
}  // namespace inventory

/// Gives the facts of the node that is being classified, or null if none are known. It is called only when a file
/// reads `${facts:...}`, each time, and then only that top-level fact is resolved.
using FactsOnDemand = FunctionRef<Facts*()>;

/// The facts last saved for any node, which a query needs when other nodes export their facts.
class SavedFacts {
 public:
  virtual ~SavedFacts() = default;
  /// Null if there are none. The pointer need last only until the next call.
  virtual Facts* facts_of(std::string_view node) = 0;
};

/// What an inventory says about one node. It does not depend on the Inventory that made it.
struct InventoryNode {
  std::string name;
  std::string file;
  /// `base` unless the node's file or `default_environment` chooses one. Only a chosen one is passed to Puppet.
  std::string environment;
  bool environment_chosen = false;
  /// Every class that it has, at any depth, with references in their names resolved.
  std::vector<std::string> classes;
  /// As written: `motd@zurich`.
  std::vector<std::string> applications;
  /// Hashes, which share containers with the Inventory; undef from `Inventory::membership`.
  Value parameters;
  Value exports;
  /// Whether other facts might have given another answer.
  bool reads_facts = false;
  std::shared_ptr<const inventory::Lineage> lineage;

  /// One line of an inventory file, and whose file that is.
  struct Origin {
    std::string class_name;  ///< Empty for the node's own file, and for a class mapping.
    Location location;
  };
  /// The line that lists the application which is this Puppet class, then the line that brought in that line's class,
  /// and so on up to the node's file. Empty if no application is that class.
  std::vector<Origin> origins_of_puppet_class(std::string_view puppet_class) const;
  /// The lines that set a top-level parameter, such as `ntp::servers`: the last word first, then those that it
  /// overrides or adds to.
  std::vector<Origin> origins_of_parameter(std::string_view key) const;
};

/// The Puppet class that an application stands for: `motd@zurich` is `motd::zurich`.
std::string puppet_class_of(std::string_view application);

/// A directory of `nodes/` and `classes/`, in reclass's format. Each file is parsed on first use and kept, so one
/// Inventory serves any number of nodes. It sees the disk as it was at first use, until `refresh`. Everything throws
/// Error for a mistake in the files.
class Inventory {
 public:
  /// Reads `reclass-config.yml` in `directory`, if there is one.
  explicit Inventory(const std::string& directory);
  explicit Inventory(const inventory::Config& config);
  ~Inventory();

  /// Lets it notice edits, and newly saved facts. It costs one stat for each directory, and then one for each file that
  /// is used, so a server may call it before every node.
  void refresh();
  /// `saved` must outlive its use here; null for none. Without it, queries leave out nodes whose exports need facts.
  void use_saved_facts(SavedFacts* saved);

  /// Sorted.
  std::vector<std::string> node_names() const;
  bool has_node(std::string_view name) const;
  /// The environment that is chosen for a node, or an empty string. No fact or class has a say in that.
  std::string chosen_environment(std::string_view name);
  /// Throws Error "node-not-found" if there is no such node, and "inventory-no-facts" if it needs facts and has none.
  InventoryNode node(std::string_view name, FactsOnDemand facts);
  /// The same without parameters and exports, which is quicker, and is not stopped by errors in them.
  InventoryNode membership(std::string_view name, FactsOnDemand facts);
  /// Gives one that `membership` made since the last `refresh` its parameters and exports.
  void complete(InventoryNode& node, FactsOnDemand facts);

  /// A digest of the contents of every file that can decide `membership`, the same on any machine. A stored membership
  /// holds while this is unchanged and, if it `reads_facts`, so are the node's facts. It parses nothing.
  std::string fingerprint(std::string_view node);

  /// The paths of all node and class files, sorted.
  std::vector<std::string> files() const;
  /// Every error in any file, used or not, and in any node, each once. A node that needs facts is checked as far as
  /// the saved facts allow.
  std::vector<Error> validate();

  const inventory::Config& config() const;

 private:
  std::string directory_;  ///< Empty if the configuration was given.
  std::unique_ptr<inventory::Storage> storage_;
  std::unique_ptr<inventory::Peers> peers_;
  SavedFacts* saved_facts_ = nullptr;
};

}  // namespace bunraku
