#pragma once

#include "pipeline/compile_node.h"

namespace bunraku {

/// One node, for a command that handles no other: its name, classification, environment and facts. It loads only the
/// environment that the node ends up in, and starts no Ruby and resolves no fact until something needs them.
class NodeContext {
 public:
  struct Options {
    Role role = Role::Manage;
    /// Empty for this machine: the fact that `node_name_fact` names, or else `node_name_value`.
    std::string node;
    /// In place of the setting's, unless the classifier names one.
    std::string environment;
    /// JSON or YAML. Empty for this machine's own facts.
    std::string facts_file;
    /// In place of either.
    std::optional<NodeFacts> saved_facts;
    /// Facts that are added to those, or replace them.
    Hash added_facts;
    LoadedEnvironment::Options code;
    /// False keeps the classifier out even where the role asks it.
    bool classify = true;
    /// Whether to declare its classes; otherwise only its variables and keys count.
    bool classified_classes = true;
    /// Classes to include besides the classifier's.
    std::vector<std::string> classes;
  };

  /// `settings` must outlive it.
  NodeContext(const Settings& settings, Options options);
  /// This machine, with no classifier and no main manifest.
  explicit NodeContext(const Settings& settings) : NodeContext(settings, {.code = {.main = MainManifest::none()}}) {}

  /// For a catalog that a server or a rollout compiled. No local environment, module or classifier has a say: the
  /// plugins are those in `libdir`, and a vendored module only supplies what they lack.
  static Options remote(std::string environment, std::string node = "") {
    return {.node = std::move(node),
            .environment = std::move(environment),
            .code = {.main = MainManifest::none(), .remote = true}};
  }

  const std::string& node_name() const { return request_.node; }
  Role role() const { return request_.role; }
  Environment& environment() { return code_->environment(); }
  Facts& facts() { return facts_; }
  Loader& loader() { return code_->loader(); }
  /// The core types and those of the modules, sorted.
  std::vector<std::string> resource_type_names();

  /// `prepare_node` and `compile_node`, with `writer` as for NodeRequest. The Compiler must not outlive this.
  std::unique_ptr<Compiler> make_compiler() { return prepare_node(*code_, request_); }
  CompiledNode compile(Store* writer = nullptr);

 private:
  void load_environment(const std::string& chosen);
  std::string own_name(bool may_move);
  void classify();

  const Settings& settings_;
  Options options_;
  std::unique_ptr<Store> store_;  ///< For reading, and untouched until code collects or queries.
  SiteClassifier classifier_;
  std::unique_ptr<LoadedEnvironment> code_;
  std::unique_ptr<CustomFacts> custom_facts_;
  Facts facts_;
  NodeRequest request_;
};

}  // namespace bunraku
