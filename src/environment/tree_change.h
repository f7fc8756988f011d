#pragma once

#include <string>
#include <vector>

namespace bunraku {

/// Where deploys keep their records for `root`: `.git/bunraku` in a checkout, otherwise `.bunraku`.
std::string deploy_state_directory(const std::string& root);

/// One step of a change. All three paths are absolute and on one file system.
struct TreeMove {
  std::string staged;  ///< What replaces `target`; empty to remove it.
  std::string target;
  std::string retired;  ///< Where the old `target` goes, if there is one.
};

/// The writer's side of TreePin: waits for the readers of `root`, then makes all of the moves or, throwing Error, none.
///
/// A process of its own does the renaming, so that killing this one cannot stop it halfway. Against a crash of the
/// machine there is a journal, by which the next reader or deploy undoes the moves; what is staged is synced before the
/// first move, and the moves before they count. The old version is kept if a run holds a lease on it. The caller must
/// be the only one that is changing `root`. A move may remove `root` itself if it is the last.
void change_tree(const std::string& root, const std::vector<TreeMove>& moves);

/// Undoes a change that was cut short, if there is one. Call it before clearing away what was staged.
void recover_tree(const std::string& root);

}  // namespace bunraku
