#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/loader.h"
#include "support/error.h"
#include "support/string_map.h"

namespace bunraku {

class Scope;
namespace ast {
struct Program;
}

/// Classes, defined types and nodes: those of one main manifest, and those that modules hold. Names are canonical.
class DefinitionLoader {
 public:
  DefinitionLoader(Loader& loader, MainManifest main);

  /// The top scope of the compile under way, or null. Parameters' types are evaluated there as each file is loaded.
  void set_top_scope(Scope* scope) { top_scope_ = scope; }
  bool in_compile() const { return top_scope_ != nullptr; }
  /// Parses the main manifest, if that has not been done. Everything defined there is known afterwards.
  void load_main();
  /// Forgets what modules' manifests have defined. The loaders of functions and types must have forgotten their names.
  void forget_modules();
  /// Adds what `program` defines. `module` is empty for the main manifest. Throws Error if a name is taken.
  void add_all(const ast::Program& program, const std::string& module);

  /// The class whose body is the main manifest. It has none until that is loaded.
  const Definition& main() const { return main_; }
  const Definition& settings() const { return settings_; }

  /// Null if there is none, or if the name is that of the other sort.
  const Definition* find(Definition::Sort sort, std::string_view name);
  /// Names that a misspelt `name` might have meant.
  std::vector<std::string> names_near(std::string_view name) const;

  struct NodeMatch {
    const Definition* node = nullptr;
    Value groups;  ///< What a regular expression matched; otherwise undef.
  };
  bool has_nodes() const { return manifest_.matches_nodes && !nodes_.empty(); }
  /// The node of that name, or else the first whose regular expression matches it.
  NodeMatch find_node(std::string_view name) const;
  /// A definition that would match if `name` lost its domain, or had one added. Null if there is none.
  const Definition* find_node_but_for_domain(std::string_view name) const;
  /// A definition for the same host name in any domain. Null if there is none.
  const Definition* find_node_in_other_domain(std::string_view name) const;

 private:
  /// Code that has not finished loading. A later compile must meet its error too, and not half its definitions.
  struct Incomplete {
    std::vector<const ast::Program*> programs;
    std::optional<Error> failure;  ///< In adding the definitions, which cannot be tried again.
  };

  void adopt(const std::vector<const ast::Program*>& programs, const std::string& module, const std::string& path);
  void finish_loading(std::string_view path);
  void load_from_module(std::string_view name);
  void check_parameter_types(const ast::Program& program) const;
  void add_function_or_alias(const ast::Node& node);
  void add_nodes(const ast::NodeDefinition& node, const std::string& module);
  const Definition& add(Definition definition, const std::string& key);

  Loader& loader_;
  MainManifest manifest_;
  Scope* top_scope_ = nullptr;
  bool main_loaded_ = false;
  std::vector<const ast::Program*> main_programs_;
  Definition main_;
  Definition settings_;
  std::deque<Definition> definitions_;
  StringMap<const Definition*> by_name_;
  std::vector<const Definition*> nodes_;
  StringSet tried_;                   ///< Paths in modules that are loaded, or absent.
  StringMap<Incomplete> incomplete_;  ///< By path; the main manifest's is empty.
};

}  // namespace bunraku
