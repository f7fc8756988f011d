#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "support/string_map.h"
#include "syntax/parser.h"

namespace bunraku {

class Environment;

/// Owns parsed code, and the constants that its nodes have cached. Nothing in it moves or goes away.
class CodeCache {
 public:
  explicit CodeCache(const Environment& environment) : environment_(environment) {}

  /// Each of these parses on every call.
  const ast::Program& parse_manifest(const std::string& path);
  const ast::Program& parse_code(std::string code);
  /// These parse each template once.
  const ast::Program& epp_file(const std::string& path);
  const ast::Program& epp_text(std::string_view text);

  /// The file of the template "MODULE/FILE", which is sought until it has once been found; otherwise null.
  const std::string* module_template(std::string_view name);

  /// Keeps a constant alive, for a node's `cache` slot to point to.
  const Value* keep(Value constant) { return &constants_.emplace_back(std::move(constant)); }

 private:
  const ast::ParseOptions& options();

  const Environment& environment_;
  std::optional<ast::ParseOptions> options_;
  std::deque<ast::Program> manifests_;
  StringMap<std::string> template_paths_;
  StringMap<ast::Program> epp_files_;
  StringMap<ast::Program> epp_texts_;
  std::deque<Value> constants_;
};

/// How code in this environment is to be parsed.
ast::ParseOptions parse_options_for(const Environment& environment);

/// The one definition in the file of a function or a type alias. Throws Error if the file holds anything else.
const ast::Node& only_definition(const ast::Program& program, ast::NodeKind kind, std::string_view name);

}  // namespace bunraku
