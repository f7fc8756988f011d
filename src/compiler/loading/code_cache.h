#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/string_map.h"
#include "syntax/parser.h"

namespace bunraku {

class Environment;
class Function;

/// Owns parsed code, and fills the mutable slots of its nodes. Nothing in it moves.
class CodeCache {
 public:
  explicit CodeCache(const Environment& environment) : environment_(environment) {}

  /// These parse each file or template once, and keep it.
  const ast::Program& manifest(const std::string& path);
  const ast::Program& epp_file(const std::string& path);
  const ast::Program& epp_text(std::string_view text);
  bool has_manifest(std::string_view path) const { return manifests_.contains(path); }
  /// Code from no file, which is kept until `forget_main`.
  const ast::Program& parse_code(std::string code);

  /// The file of the template "MODULE/FILE", which is sought until it has once been found; otherwise null.
  const std::string* module_template(std::string_view name);

  /// Points a node's slot at what the node resolves to.
  void fill(const Function*& slot, const Function& function) { *function_slots_.emplace_back(&slot) = &function; }
  void fill(const Value*& slot, Value constant) {
    *constant_slots_.emplace_back(&slot) = &constants_.emplace_back(std::move(constant));
  }

  /// Empties every slot, and forgets where templates are.
  void forget_names();
  /// Also frees what `parse_code` made.
  void forget_main();

 private:
  const ast::ParseOptions& options();

  const Environment& environment_;
  std::optional<ast::ParseOptions> options_;
  StringMap<ast::Program> manifests_;
  StringMap<std::string> template_paths_;
  StringMap<ast::Program> epp_files_;
  StringMap<ast::Program> epp_texts_;
  std::deque<ast::Program> main_programs_;
  std::vector<uint32_t> main_sources_;
  std::vector<const Function**> function_slots_;
  std::vector<const Value**> constant_slots_;
  std::deque<Value> constants_;
};

/// How code in this environment is to be parsed.
ast::ParseOptions parse_options_for(const Environment& environment);

/// The one definition in the file of a function or a type alias. Throws Error if the file holds anything else.
const ast::Node& only_definition(const ast::Program& program, ast::NodeKind kind, std::string_view name);

}  // namespace bunraku
