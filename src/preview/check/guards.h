#pragma once

#include <vector>

#include "compiler/loader.h"
#include "syntax/tree.h"

namespace bunraku::preview {

/// Finds the code of one file that runs only where a module, a file or another version of Puppet is present, as under
/// `if defined('apache')`. Its names need not exist here.
class Guards {
 public:
  /// `loader` must outlive it.
  explicit Guards(Loader& loader) : loader_(loader) {}

  /// Whether `node` chooses by such a test. Call it for each node in the order of the source, since a variable may hold
  /// a test's result.
  bool is_guarded(const ast::Node& node);
  /// Whether a guarded statement may keep the rest of its block from running.
  static bool may_leave(const ast::Node& statement);

 private:
  bool chooses_by_test(const ast::Node& node) const;
  void note_variables(const ast::Node& node);
  bool is_test(const ast::Node& node) const;
  bool asks_for_absent(const ast::Node& argument) const;

  Loader& loader_;
  std::vector<Symbol> variables_;
};

}  // namespace bunraku::preview
