#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "deploy/sources.h"
#include "support/process.h"

namespace bunraku {

/// The cache's copy of one remote. Only fetching takes a lock: objects are never removed, and the list of refs is
/// replaced whole. Errors never show the URL's password.
class GitMirror {
 public:
  /// A relative path in `url` starts from `base`. `sources` must outlive it.
  GitMirror(const Sources& sources, const std::string& url, const std::string& base);

  const std::string& path() const { return path_; }
  bool exists() const;
  /// Brings it up to date, unless this run has.
  void fetch() const;
  /// The same for what may have moved, as `Sources::freshness` says.
  void refresh() const;

  // These look only at what is cached.
  /// Each with its commit.
  std::vector<std::pair<std::string, std::string>> branches() const;
  /// The commit of a full name such as refs/tags/v1. It reads packed-refs, because a git for each module would make a
  /// deploy that changes nothing several times slower.
  std::optional<std::string> commit_of_ref(std::string_view name) const;
  /// The commit of anything that git understands.
  std::optional<std::string> commit_of(const std::string& revision) const;

  // These fetch the commit if it is not cached.
  /// Makes `directory` a checkout with a detached head, which borrows the mirror's objects as r10k's do.
  void check_out(const std::string& commit, const std::string& directory) const;
  std::optional<std::string> read(const std::string& commit, const std::string& file) const;
  /// Whether the remote has this commit, even if no branch or tag leads to it.
  bool obtain(const std::string& commit) const;

 private:
  void transfer(std::vector<std::string> arguments) const;
  void clone() const;
  void require(const std::string& commit) const;
  void write_git_directory(const std::string& commit, const std::string& directory) const;

  const Sources& sources_;
  std::string url_;
  std::string path_;
};

}  // namespace bunraku
