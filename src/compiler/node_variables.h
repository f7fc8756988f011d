#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "support/symbol.h"
#include "value/value.h"

namespace bunraku {

class Environment;
struct NodeData;

/// The variables that exist before any code runs: facts, a classifier's parameters, `$trusted`, `$settings::...`.
/// Facts and settings are resolved only when they are read.
class NodeVariables {
 public:
  NodeVariables(const NodeData& node, const Environment& environment);

  /// A top-scope variable; null if there is none.
  const Value* find(Symbol name);
  /// Whether `find` has a value. This does not count as reading an unresolved fact.
  bool is_set(Symbol name);
  /// `$settings::name`; null if there is none.
  const Value* find_setting_variable(Symbol name);
  /// Resolves every fact.
  std::vector<std::string> list();

 private:
  const NodeData& node_;
  const Environment& environment_;
  Hash fixed_;
  std::unordered_map<Symbol, Value> settings_;
};

}  // namespace bunraku
