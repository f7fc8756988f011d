#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/query/syntax.h"
#include "store/store.h"

namespace bunraku::console {

/// A fact, or a part of one, as the selectors of `nodes` name it: `os.release.major`.
class FactPath {
 public:
  /// Throws Error "selector-malformed".
  explicit FactPath(std::string_view text);
  /// Strings, and Integers for positions in arrays. There is at least one.
  explicit FactPath(Array steps) : steps_(std::move(steps)) {}

  const Array& steps() const { return steps_; }
  std::string name() const;
  FactPath child(const Value& key) const;
  /// With quotes where a step needs them.
  std::string text() const;
  /// The selector for the nodes that have this very `value` here.
  std::string selector(std::string_view value) const;

  /// What is at this path, given the top-level fact. Undef if nothing is.
  Value within(Value fact) const;
  /// The field of PQL's `inventory`.
  pql::Field field() const;

 private:
  Array steps_;
};

struct FactLeaf {
  FactPath path;
  Value value;  ///< Anything but a Hash with entries.
};

/// All of a node's facts, with `trusted` among them, in the order of their paths.
std::vector<FactLeaf> fact_leaves(const NodeFacts& facts);

}  // namespace bunraku::console
