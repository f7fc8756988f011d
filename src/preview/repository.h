#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/string_map.h"

namespace bunraku::preview {

/// A commit, with the name that it was asked for by.
struct Revision {
  std::string name;
  std::string commit;
  std::string branch;  ///< Empty unless the name is a branch's, or HEAD is on one.
};

/// A checkout of a control repository. Nothing here writes to it, or to its `.git`.
class Repository {
 public:
  /// Other work, which is called again and again while git is busy, or not at all if git is quick.
  using Meanwhile = std::function<void()>;

  /// The repository that holds `directory`. It need not be in git. Throws Error if there is none.
  explicit Repository(const std::string& directory);

  /// The environment's directory, with links resolved.
  const std::string& root() const { return root_; }
  /// The top of git's working tree, which may be above `root`; without git, `root`.
  const std::string& top() const { return top_; }

  /// Throws Error if git knows no such commit.
  Revision resolve(const std::string& name) const;
  Revision merge_base(const std::string& first, const std::string& second) const;
  /// Empty if HEAD is on none.
  std::string current_branch() const;
  /// Writes all of a commit into a new directory, as a checkout would: with its filters, and with its submodules.
  void export_commit(const std::string& commit, const std::string& directory, const Meanwhile& meanwhile) const;

  /// What git is told to ignore, as paths from `top`; a directory stands for all that it holds.
  const StringSet& ignored_paths() const;
  /// These take a path from `top`.
  bool is_ignored(std::string_view path) const;
  bool is_tracked(const std::string& path) const;

 private:
  std::string root_;
  std::string top_;
  bool in_git_ = false;
  mutable std::optional<StringSet> ignored_;
};

}  // namespace bunraku::preview
