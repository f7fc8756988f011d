#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "catalog/catalog.h"
#include "classify/node_key.h"
#include "compiler/loader.h"
#include "compiler/resource_table.h"
#include "compiler/scope.h"
#include "environment/legacy_facts.h"
#include "syntax/parser.h"

namespace bunraku {

class Collectors;
class Error;
class Facts;
class NodeStore;
class NodeVariables;
class Overrides;
class Provenance;
class Relationships;
class Settings;
struct EppOutput;
struct InventoryNode;
namespace hiera {
class Lookup;
}

/// What is known about a node before its catalog is compiled.
struct NodeData {
  std::string name;
  Facts* facts = nullptr;  ///< Not null. It must outlive the Compiler.
  /// From a classifier: each class's name, with a Hash of its parameters or undef.
  Hash classes;
  /// From a classifier: top-scope variables, which hide facts of the same name.
  Hash parameters;
  /// `$trusted`. If undef, that of a node that compiles for itself.
  Value trusted;
  /// `$server_facts`, less `environment`. They are top-scope variables too.
  Hash server_facts;
  /// Other nodes' exports, and answers to queries. Null if there is no store. It must outlive the Compiler.
  NodeStore* store = nullptr;
  /// Is told where everything came from, if it is not null. It must outlive the Compiler.
  Provenance* provenance = nullptr;
  /// These three are a Classification's.
  std::vector<NodeKey> keys;
  std::shared_ptr<const InventoryNode> inventory_node;
  bool unlisted = false;
};

/// The state of one compile. After construction the top scope has the node's variables, which is enough to look up
/// data, render a template or call a function; `compile` does the rest.
class Compiler : NonCopyable {
 public:
  Compiler(Loader& loader, NodeData node);
  ~Compiler();

  /// Call it once. Throws Error. The scopes can still be used afterwards.
  Catalog compile();

  Loader& loader() const { return loader_; }
  const Environment& environment() const { return loader_.environment(); }
  const Settings& settings() const;
  hiera::Lookup& hiera() const { return *hiera_; }
  const NodeData& node() const { return node_; }
  /// One top-level entry of `$facts`, without resolving the others. Null if there is none.
  const Value* fact(std::string_view name) const;
  /// What to write instead, if `name` is missing because the node has no legacy facts.
  std::optional<std::string> hint_for_legacy_fact(std::string_view name, FactSyntax syntax) const;
  /// For a read that Puppet answers with undef in silence, after which the code takes another branch.
  void warn_of_legacy_fact(const std::string& message, Location location) const;
  NodeVariables& node_variables() const { return *node_variables_; }

  ast::Strictness strictness() const { return strictness_; }
  /// Warns of `problem` or throws it, as `strict` says.
  void complain(const Error& problem) const;

  Scope& top_scope() const { return *scopes_.front(); }
  /// That of the matching node definition once it has been evaluated, otherwise the top.
  Scope& node_scope() const { return node_scope_ != nullptr ? *node_scope_ : top_scope(); }
  /// Null until the class's evaluation has begun. `name` is in lower case.
  Scope* class_scope(Symbol name) const;

  ResourceTable& resources() { return resources_; }
  /// The classes evaluated so far, and the catalog's own tags.
  const std::vector<std::string>& classes() const { return classes_; }
  TagSet& tags() { return tags_; }
  Collectors& collectors() const { return *collectors_; }
  Overrides& overrides() const { return *overrides_; }
  Relationships& relationships() const { return *relationships_; }

  /// What a resource expression says, apart from its titles.
  struct Request {
    std::string_view type;  ///< In any case; "class" declares classes.
    AttributeValues attributes;
    Location location;
    bool is_virtual = false;
    bool exported = false;
  };
  /// Adds a resource to the catalog. A class is evaluated at once, and a defined type later.
  Declaration& declare(Scope& scope, const Request& request, const Value& title);
  /// Declares all of the classes that are not yet declared, and then evaluates them. Returns the resources of all.
  std::vector<Declaration*> include(Scope& scope, const std::vector<std::string>& names, Location location);

  /// Where the EPP template that is being rendered writes; null outside templates.
  EppOutput* epp_output = nullptr;
  /// What `annotate` has attached to values.
  Hash annotations;
  /// The first `puppetdb_query` whose answer lacked another node's decrypted value.
  std::optional<Location> withheld_answer;

 private:
  void add_built_in_resources();
  void evaluate_main();
  void evaluate_node_definition();
  void evaluate_classifier_classes();
  void evaluate_until_done();
  bool evaluate_pending_instances();

  Declaration& add(std::unique_ptr<Declaration> resource);
  Declaration& add_class(std::unique_ptr<Declaration> resource);
  Declaration& ensure_class(Scope& scope, const Definition& definition, Location location);
  static void run_bodies(Scope& scope);
  const Definition& parent_of(const Definition& definition);
  void evaluate_body(Declaration& resource, const Value& match = {});
  Scope& open_scope(Declaration& resource);
  void add_to_stage(Declaration& resource);
  void list_class(std::string_view name);

  Loader& loader_;
  NodeData node_;
  ast::Strictness strictness_;
  std::unique_ptr<NodeVariables> node_variables_;
  std::unique_ptr<hiera::Lookup> hiera_;
  ResourceTable resources_;
  std::vector<std::unique_ptr<Scope>> scopes_;
  Scope* node_scope_ = nullptr;
  std::unordered_map<Symbol, Scope*> class_scopes_;
  std::vector<Declaration*> pending_instances_;  ///< Those with a body that is still to be evaluated, in order.
  std::vector<std::string> classes_;
  TagSet tags_;
  std::unique_ptr<Collectors> collectors_;
  std::unique_ptr<Overrides> overrides_;
  std::unique_ptr<Relationships> relationships_;
};

}  // namespace bunraku
