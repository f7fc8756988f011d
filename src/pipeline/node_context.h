#pragma once

#include <memory>
#include <optional>
#include <string>

#include "facts/facts.h"
#include "pipeline/loaded_environment.h"
#include "store/saved_facts.h"

namespace bunraku {

/// The front half of the pipeline for one node, wired together: its classification, environment, facts and code.
/// It starts no Ruby and resolves no fact until something needs them.
class NodeContext {
 public:
  struct Options {
    /// Empty for this machine: the fact that `node_name_fact` names, or else `node_name_value`.
    std::string node;
    /// In place of the setting's, unless the classifier names one.
    std::string environment;
    /// JSON or YAML. Empty for this machine's own facts.
    std::string facts_file;
    /// From the store, in place of either.
    std::optional<NodeFacts> stored_facts;
    /// Facts that are added to those, or replace them.
    Hash added_facts;
    /// A file or directory in place of the environment's main manifest.
    std::string manifest;
    /// Code in its place; empty code stands for no manifest at all.
    std::optional<std::string> code;
    /// Whether to ask the classifier that `node_terminus` names.
    bool classify = true;
    /// Whether to declare its classes; otherwise only its variables and keys count.
    bool classified_classes = true;
    /// Classes to include besides the classifier's.
    std::vector<std::string> classes;
    /// Whether `$server_facts` is filled, as it is when a server compiles and is not under `apply`.
    bool as_server = false;
  };

  /// `settings` must outlive it.
  NodeContext(const Settings& settings, Options options);
  ~NodeContext();

  const std::string& node_name() const { return options_.node; }
  Environment& environment() { return code_->environment(); }
  Facts& facts() { return facts_; }
  const Classification& classification() const { return classification_; }
  /// Null unless the classifier is an inventory.
  Inventory* inventory() { return classifier_.inventory(); }
  Loader& loader() { return code_->loader(); }
  /// The core types and those of the modules, sorted.
  std::vector<std::string> resource_type_names();
  /// Must not outlive this.
  std::unique_ptr<Compiler> make_compiler();

 private:
  void open_environment(const Settings& settings, std::string_view name);
  std::string own_name(const Settings& settings);

  Options options_;
  std::unique_ptr<Store> store_;  ///< For reading, and untouched until code collects or queries.
  StoredFacts saved_facts_;
  Classifier classifier_;
  Classification classification_;
  std::unique_ptr<LoadedEnvironment> code_;
  std::unique_ptr<CustomFacts> custom_facts_;
  Facts facts_;
};

}  // namespace bunraku
