#pragma once

#include <optional>
#include <string>
#include <vector>

#include "preview/grouping.h"
#include "preview/problem.h"

namespace bunraku::preview {

enum class Severity : uint8_t { Error, Warning };

/// What `check` has found, each thing once.
class Findings {
 public:
  /// `tree` must outlive the calls of `add`.
  explicit Findings(const CodeTree& tree) : tree_(&tree) {}

  void add(Severity severity, const Error& error) { add(severity, problem_of(error, *tree_)); }
  /// `node` is a position in `nodes`. A finding's nodes may come in any order.
  void add(Severity severity, Problem problem, std::optional<uint32_t> node = {});
  /// Runs `step`, and adds its Error if it throws one. Returns whether it did not.
  bool attempt(FunctionRef<void()> step);
  /// Call it once, after the last `add`.
  void sort();

  size_t count(Severity severity) const;
  /// Each starts with a line `FILE:LINE: error: MESSAGE [kind]`, which editors can follow.
  std::string to_text() const;
  Value to_data() const;

  std::vector<std::string> nodes;
  size_t file_count = 0;

 private:
  struct Finding {
    Severity severity;
    Problem problem;
    NodeSet nodes;
  };

  const CodeTree* tree_;
  Grouping grouping_;
  std::vector<Finding> findings_;
};

}  // namespace bunraku::preview
