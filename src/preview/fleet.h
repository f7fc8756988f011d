#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/compile_node.h"
#include "preview/code_tree.h"
#include "preview/encrypted_values.h"
#include "preview/reach/input_recorder.h"
#include "support/worker_pool.h"

namespace bunraku::preview {

/// The nodes that can be compiled, and their facts. The store is only read. It may be used on both sides of a fork.
class Fleet final : public SavedFacts {
 public:
  /// A node that does not exist. No classifier is asked about it.
  struct Assumed {
    std::string certname;
    Value facts;
    Value trusted;
    Classification classification;
    std::string fallback;  ///< Another such node, which counts in its place if it does not compile.
  };

  /// Both must outlive it.
  Fleet(const CodeTree& tree, const Options& options);

  /// Those that the options select and that have facts, sorted.
  std::vector<std::string> select();
  /// An Error to throw when `select` gives none.
  Error none_selected() const;

  Store& store() { return *store_; }
  /// Throws Error if the node has none.
  NodeFacts require_facts(const std::string& node);
  Facts* facts_of(std::string_view node) override;
  /// The facts that a compile with `settings` is given. They are the `saved` ones, except in an upgrade of Puppet.
  Facts facts_to_compile(const Hash& saved, const Settings& settings) const;
  /// From now on, an upgrade of Puppet leaves these facts as they were saved.
  void keep_facts(std::vector<std::string> names) { kept_facts_ = std::move(names); }

  void assume(const std::string& name, Assumed node) { assumed_.insert_or_assign(name, std::move(node)); }
  /// Null for a real node.
  const Assumed* assumed(std::string_view name) const;
  /// What its nodes are compiled with.
  MainManifest main_manifest;

 private:
  const Options& options_;
  std::unique_ptr<Store> store_;
  KnownNodes known_;
  Facts last_facts_;
  std::vector<std::string> kept_facts_;
  StringMap<Assumed> assumed_;
};

/// Compiles any number of nodes from one tree. Ruby keeps what it has loaded, so a process may have only one.
class NodeCompiler {
 public:
  /// All must outlive it. The `recorder` is told of each node, and of its secrets.
  NodeCompiler(const CodeTree& tree, Fleet& fleet, InputRecorder* recorder = nullptr);

  LoadedEnvironment& code() { return code_; }
  EncryptedValues& encrypted_values() { return encrypted_values_; }
  /// As that of EncryptedValues.
  template <class Compile>
  auto retry_with_real_values(const Compile& compile) {
    auto retry = encrypted_values_.retry_with_real_values(compile);
    withhold(retry.secrets);
    return retry;
  }
  /// Call it after a compile, with the contents of the Sensitive values that it opened.
  void withhold(const Array& secrets) {
    if (recorder_ != nullptr) recorder_->withhold(secrets);
  }
  /// Classifies the node, and gives a Compiler that is ready to `compile`. End that before the next call. It sees
  /// nothing that manifests defined for an earlier node.
  std::unique_ptr<Compiler> prepare(const std::string& node, Provenance* provenance = nullptr);

 private:
  std::unique_ptr<Compiler> classify(const std::string& node, Provenance* provenance);

  PathMap::Use own_paths_;
  Fleet& fleet_;
  InputRecorder* recorder_;
  EncryptedValues encrypted_values_;
  LoadedEnvironment code_;
  Classifier classifier_;
  Facts facts_;
};

/// For a pool in which `teams` share the processors.
WorkerPool::Options pool_options(const Options& options, size_t teams);
/// Call it in a worker before its first job: a thousand nodes would each say the same on the terminal.
void quieten_worker();
/// Throws Error once the user has asked to stop, so that temporary directories are removed on the way out.
void stop_if_asked();

}  // namespace bunraku::preview
