#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/arena.h"
#include "syntax/tree.h"

namespace bunraku::ast {

/// Puppet's `strict` setting, which decides what becomes of a repeated hash key.
enum class Strictness : uint8_t { Off, Warning, Error };

inline Strictness strictness_named(std::string_view setting) {
  if (setting == "off") return Strictness::Off;
  return setting == "error" ? Strictness::Error : Strictness::Warning;
}

struct ParseOptions {
  Strictness strict = Strictness::Warning;
  /// The directories of the module path, absolute. A file in a module below one of them must define only what its path
  /// says, and a manifest there may hold nothing but definitions. Puppet goes by the path alone, however the file
  /// came to be read.
  std::vector<std::string> module_path;
  /// The environment's `manifest` setting, absolute. Files there are free of those rules.
  std::string main_manifest;
};

/// A parsed manifest, template or expression. Moving it does not move its nodes.
struct Program {
  Arena arena;
  uint32_t file = 0;  ///< For `source_text` and `Location`.
  /// A Block; from `parse_expression`, the expression itself.
  const Node* body = nullptr;
  /// Every definition, nested ones too, in the order in which they end. Templates have none.
  std::vector<const Node*> definitions;
  /// A template's `<% |$a, $b| %>`.
  Parameters parameters;
  bool declares_parameters = false;
};

// Each of these parses and validates. They throw Error for the first error, and log warnings.
// `path` is what messages and catalogs name; it is empty for code that came from no file.

Program parse_file(const std::string& path, const ParseOptions& options = {});
Program parse_string(std::string code, std::string path = "", const ParseOptions& options = {});
Program parse_epp_file(const std::string& path, const ParseOptions& options = {});
Program parse_epp_string(std::string code, std::string path = "", const ParseOptions& options = {});
/// Exactly one expression, such as the type in a function's signature. It is not checked for having an effect.
Program parse_expression(std::string_view code);

/// Throws Error if `text` is not valid in the syntax that a heredoc names. Unknown syntaxes pass.
void check_heredoc_syntax(std::string_view syntax, std::string_view text, Location location);

}  // namespace bunraku::ast
