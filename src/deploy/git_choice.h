#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "deploy/git_mirror.h"
#include "deploy/puppetfile.h"

namespace bunraku {

/// Which commit a git module's options come to.
class GitChoice {
 public:
  /// Throws Error if there is nothing to try.
  GitChoice(const Sources& sources, const DeclaredModule& module, const std::string& control_branch,
            const std::string& override_branch);

  /// For the lock: "tag v1", "branch test or main".
  const std::string& requested() const { return requested_; }
  /// "test" for the second of those; empty unless it asks for a branch.
  static std::string first_branch_in(std::string_view requested);
  /// The commit, if the first choice is a cached tag. It runs nothing.
  std::optional<std::string> cached_tag(const GitMirror& mirror) const;
  /// The first choice that the cache has a branch or tag for, or else the very first. It runs nothing.
  const std::string& cached_ref(const GitMirror& mirror) const;
  /// Fetches unless the first choice is a cached tag or commit; with `afresh`, even then. Throws Error.
  std::string commit(const GitMirror& mirror, bool afresh) const;

 private:
  std::optional<std::string> find(const GitMirror& mirror, const std::string& ref) const;

  std::string url_;
  bool branch_ = false;
  std::vector<std::string> refs_;
  std::string requested_;
};

}  // namespace bunraku
