#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "facts/facts.h"
#include "pipeline/compile_node.h"
#include "specs/validation.h"
#include "support/string_map.h"

namespace bunraku::specs {

/// What an example may choose of the code that it tests.
struct Setup {
  std::string environment;
  std::string module_path;               ///< Directories between colons.
  Hash settings;                         ///< Each as a flag would give it.
  StringMap<std::string> hiera_configs;  ///< As for `Environment::replace_hiera_configs`.
};

/// The node of an example, but for its facts.
struct ExampleNode {
  std::string name;
  Hash parameters;
  Value trusted;
};

/// One compile, which lasts until the next so that specs can call functions in its scope and ask for its resources.
class ExampleCompile : NonCopyable {
 public:
  explicit ExampleCompile(Facts facts) : facts_(std::move(facts)) {}

  /// Only makes the top scope.
  void prepare(LoadedEnvironment& code, const ExampleNode& node);
  /// Throws Error. Deferred values are resolved, as under rspec-puppet.
  void compile(LoadedEnvironment& code, const ExampleNode& node);
  /// Takes in what functions have declared since the compile.
  void refresh();

  Compiler& compiler() const { return *compiler_; }
  /// The catalog, or one that has only the exported resources.
  const Catalog& catalog(bool exported) const { return exported ? exports_ : catalog_; }
  /// By title, alias or key attributes.
  std::optional<ResourceId> find(std::string_view type, std::string_view title, bool exported) const;
  /// Made on first use. Throws Error.
  Validation& validation(bool windows);

 private:
  NodeRequest request_for(LoadedEnvironment& code, const ExampleNode& node);
  void index_resources();
  void resolve_deferred_values(Catalog& catalog);

  Facts facts_;
  std::unique_ptr<Compiler> compiler_;
  Catalog catalog_;
  Catalog exports_;
  /// Each by the position of the declaration.
  std::vector<std::optional<ResourceId>> ids_;
  std::vector<std::optional<ResourceId>> export_ids_;
  std::unique_ptr<Validation> validation_;
};

/// Compiles for one example after another, with parsed code kept between them.
class ExampleCompiler : NonCopyable {
 public:
  explicit ExampleCompiler(Settings base) : base_(std::move(base)) {}

  /// Ends the current compile. Tells whether Ruby now sees another environment.
  bool configure(const Setup& setup);
  void set_facts(Hash facts) { facts_ = std::move(facts); }
  /// Throws Error. Facts stay visible to Ruby even then.
  void compile(std::string code, const ExampleNode& node);
  /// Gives Ruby an empty scope and this machine's facts, for what runs outside any compile.
  void rest();
  ExampleCompile& current() const { return *current_; }

 private:
  struct Code {
    Settings settings;
    std::optional<LoadedEnvironment> loaded;
  };

  LoadedEnvironment& start(Facts facts, MainManifest main);

  Settings base_;
  /// Ruby may hold on to any of these, so none is ever freed.
  StringMap<std::unique_ptr<Code>> codes_;
  Code* code_ = nullptr;
  Hash facts_;
  std::unique_ptr<ExampleCompile> current_;
};

}  // namespace bunraku::specs
