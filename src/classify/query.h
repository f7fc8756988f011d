#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku::inventory {

struct Config;

/// The keys that lead to a parameter or an export.
using Path = std::vector<std::string>;

/// Splits at each delimiter that has no backslash before it.
Path split_path(std::string_view text, std::string_view delimiter);

/// What stands in `$[ ]`: a question about every node's exports.
struct Query {
  struct Test {
    bool joined_by_and = true;  ///< To the result of the tests before it; otherwise by `or`.
    Path exported;
    bool wants_equal = true;
    Value literal;
    std::optional<std::string> own_parameter;  ///< From `self:`, in place of the literal.
  };

  std::string text;
  bool all_environments = false;
  bool ignore_errors = false;
  /// The export to map each node to. Without one, the answer is a list of nodes.
  std::optional<Path> selected;
  std::vector<Test> tests;

  /// Throws Error.
  static Query parse(std::string_view text, const Config& config);

  /// Whether a node's exports pass the tests, given the value that each test compares with.
  bool admits(const Value& exports, const Array& operands) const;
  /// Whether it reads the export at `path`, or a part of it, or the whole that it is part of.
  bool reads(const Path& path) const;
};

/// Null if `exports` has nothing there.
const Value* find_export(const Value& exports, const Path& path);

}  // namespace bunraku::inventory
