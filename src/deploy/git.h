#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/process.h"

namespace bunraku {

struct GitOptions {
  std::string directory;  ///< Empty for our own.
  std::vector<std::pair<std::string, std::string>> variables;
  /// A command that only reads may keep the objects of the hook that started us, which include those of a pending push.
  bool keep_hook_objects = false;
  double time_limit = 0;
  std::function<void()> while_waiting;  ///< As for `run_process`.
};

/// The one way to run git. We are often started by a git hook, whose variables would point git at the hook's repository
/// and index, so those are removed.
ProcessResult run_git(std::vector<std::string> arguments, const GitOptions& options = {});
/// The file of refs in a `.git` directory or a bare repository; empty if there is none.
std::string packed_refs_of(const std::string& repository);

/// Runs git in a checkout, and in no repository above it.
ProcessResult run_git_in(const std::string& checkout, std::vector<std::string> arguments);
/// The branch that a checkout is on; empty if it is on none, or is no checkout.
std::string current_branch(const std::string& checkout);
/// Whether a repository at any height above this absolute path tracks it, or anything in it. If git cannot read that
/// repository, it warns and says yes.
bool may_be_tracked(const std::string& path);
/// Whether a checkout is as we make them: at `commit`, with no branch and no stash. It runs no git.
bool is_plain_checkout(const std::string& checkout, const std::string& commit);
/// Names a commit of a checkout that no remote branch or tag leads to; empty if there is none.
std::string unpushed_commit(const std::string& checkout);
/// What would be lost with a checkout: changed files, other files, and commits that no remote has.
std::vector<std::string> unsaved_git_work(const std::string& checkout);

}  // namespace bunraku
