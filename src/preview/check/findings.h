#pragma once

#include <optional>
#include <string>
#include <vector>

#include "preview/grouping.h"
#include "preview/problem.h"

namespace bunraku::preview {

enum class Severity : uint8_t { Error, Warning };

std::string_view severity_name(Severity severity);

struct Finding {
  Severity severity;
  Problem problem;
  NodeSet nodes;
  /// What tells it from others of its kind in its file, wherever its line moves: a name, or a digest of its line of
  /// code. It holds no value of any data.
  std::string subject;
  bool needs_nodes = false;  ///< A check that compiles fewer nodes may miss it.
};

/// Something that `check` could not look at.
struct Gap {
  std::string kind;
  std::string message;
};

/// What `check` has found, each thing once.
class Findings {
 public:
  /// `tree` must outlive the calls of `add` and `conclude`.
  explicit Findings(const CodeTree& tree);

  /// `subject` is the name that it is about, if there is one. A compile's error of the same kind at the same line then
  /// counts as this finding.
  void add(Severity severity, const Error& error, std::string subject = "", const NodeSet& affected = {});
  /// `node` is a position in `nodes`. A finding's nodes may come in any order.
  void add(Severity severity, Problem problem, std::optional<uint32_t> node = {});
  /// Runs `step`, and adds its Error if it throws one. Returns whether it did not.
  bool attempt(FunctionRef<void()> step);
  /// What is added from now on needs the nodes, if there are any.
  void begin_compiles() { needs_nodes_ = !nodes.empty(); }
  /// Sorts them. Call it once, after the last `add`.
  void conclude();

  size_t count(Severity severity) const;

  std::vector<Finding> all;
  std::vector<Gap> gaps;
  std::vector<std::string> nodes;
  size_t compiled_nodes = 0;  ///< The results of the rest are remembered.
  size_t file_count = 0;
  bool covers_files = false;  ///< Nothing cut the check short.
  bool covers_fleet = false;  ///< Every node was compiled, at least as far as its first error.
  /// The environment's directory, which files are named from, and the top of git's working tree.
  std::string root;
  std::string top;

 private:
  const CodeTree* tree_;
  Grouping grouping_;
  StringMap<size_t> named_;  ///< Positions of those with a subject, by `Problem::ending`.
  bool needs_nodes_ = false;
};

}  // namespace bunraku::preview
