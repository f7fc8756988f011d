#include "environment/kept_trees.h"

#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "environment/code_version.h"
#include "environment/deploy_gate.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/path_redirect.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Only deploys from a control repository write it.
constexpr std::string_view kEnvironmentMark = ".r10k-deploy.json";

/// The number is the version of the layout.
std::string kept_trees_home(const std::string& root) { return join_path(deploy_state_directory(root), "kept-1"); }

std::string kept_version_path(const std::string& root, const std::string& stamp) {
  return join_path(kept_trees_home(root), stamp.empty() ? "0" : stamp);
}

bool is_leased(const std::string& root, const std::string& stamp) {
  const Descriptor file = deploy_gate::open_lease_file(root, stamp);
  return file && deploy_gate::is_locked(file, F_WRLCK, deploy_gate::lease_byte(stamp));
}

/// The oldest first.
std::vector<std::string> kept_stamps(const std::string& root) {
  std::vector<std::string> stamps = list_directory(kept_trees_home(root));
  std::erase_if(stamps, [](const std::string& name) { return name.starts_with('.'); });
  std::sort(stamps.begin(), stamps.end(), [](const std::string& a, const std::string& b) {
    return deploy_gate::lease_byte(a) < deploy_gate::lease_byte(b);
  });
  return stamps;
}

/// A free path for what readers must not see in part.
std::string unfinished_tree_path(const std::string& root) {
  std::string path = join_path(kept_trees_home(root), ".unfinished");
  remove_tree(path);
  return path;
}

void discard_kept_tree(const std::string& root, const std::string& stamp) {
  const std::string path = kept_version_path(root, stamp);
  if (!entry_exists(path)) return;
  const std::string aside = unfinished_tree_path(root);
  move_entry(path, aside);
  remove_tree(aside);
}

/// Whoever may read the original, and nobody else, may read the copy. Only root can give it another owner.
void copy_access(const std::string& from, const struct stat& status, const std::string& to) {
  constexpr const char* kAcl = "system.posix_acl_access";
  const uid_t owner = geteuid() == 0 ? status.st_uid : geteuid();
  const mode_t denied = chown(to.c_str(), owner, status.st_gid) == 0 ? 0 : S_IRWXG;
  // The group's rights stay as far as everybody has them.
  const mode_t mode = (status.st_mode & ACCESSPERMS & ~denied) | (denied & ((status.st_mode & S_IRWXO) << 3));
  if (chmod(to.c_str(), mode) != 0) throw system_failure("set the mode of", to);
  char acl[4096];
  const ssize_t size = denied == 0 ? getxattr(from.c_str(), kAcl, acl, sizeof acl) : 0;
  if (size > 0 && setxattr(to.c_str(), kAcl, acl, size, 0) != 0) throw system_failure("set the ACL of", to);
}

void keep_regular_file(const std::string& from, const struct stat& status, const std::string& to) {
  if (link(from.c_str(), to.c_str()) == 0) return;
  // The file is on another mount, or is another user's.
  std::error_code failure;
  std::filesystem::copy_file(from, to, failure);
  if (failure) throw Error("copy-failed", "cannot copy {}: {}", from, failure.message());
  copy_access(from, status, to);
  const timespec times[] = {status.st_atim, status.st_mtim};
  if (utimensat(AT_FDCWD, to.c_str(), times, 0) != 0) throw system_failure("set the time of", to);
}

/// Makes one kept version, or adds to it. Relative paths start at the root.
class TreeKeeper {
 public:
  TreeKeeper(const std::string& root, const std::string& stamp)
      : root_(root), real_root_(require_real_path(root)), kept_(find_kept_tree(root, stamp).value_or("")) {
    if (kept_.empty()) kept_ = create(kept_version_path(root, stamp));
  }

  void fill_whole() const {
    for (const std::string& name : list_directory(kept_)) {
      if (is_stand_in(root_, kept_, name)) fill(name, live(name));
    }
  }

  /// Afterwards a move to `target` changes nothing that the kept tree shows.
  void shield(const std::string& target) const {
    const std::string top = target.substr(0, target.find('/'));
    if (is_stand_in(root_, kept_, top)) fill(top, live(top));
    for (size_t slash = target.find('/'); slash != std::string::npos; slash = target.find('/', slash + 1)) {
      const std::string above = target.substr(0, slash);
      const std::string path = join_path(kept_, above);
      if (!is_directory(path) || !is_symbolic_link(path)) continue;
      const std::string real = require_real_path(path);
      if (!is_within(real, require_real_path(kept_))) fill(above, real);
    }
  }

 private:
  /// With nothing but stand-ins.
  std::string create(const std::string& path) const {
    const std::string unfinished = unfinished_tree_path(root_);
    const std::string top = join_path(unfinished, base_name(root_));
    make_directories(top);
    for (const std::string& name : list_directory(root_)) {
      if (!name.starts_with(".bunraku")) make_symbolic_link(live(name), join_path(top, name));
    }
    copy_access(real_root_, entry_status(real_root_), top);
    move_entry(unfinished, path);
    return join_path(path, base_name(root_));
  }

  std::string live(const std::string& relative) const { return join_path(real_root_, relative); }

  /// Replaces a link with a copy of `from`, in one step.
  void fill(const std::string& relative, const std::string& from) const {
    const std::string path = join_path(kept_, relative);
    const std::string unfinished = unfinished_tree_path(root_);
    if (entry_exists(from)) copy(from, relative, unfinished);
    if (renameat2(AT_FDCWD, unfinished.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) != 0) {
      // Not every file system can exchange.
      remove_tree(path);
      if (entry_exists(unfinished)) move_entry(unfinished, path);
    }
    remove_tree(unfinished);
  }

  void copy(const std::string& from, const std::string& relative, const std::string& to) const {
    check_stack();
    const struct stat status = entry_status(from);
    if (S_ISREG(status.st_mode)) keep_regular_file(from, status, to);
    if (S_ISLNK(status.st_mode)) make_symbolic_link(moved_target(from, relative), to);
    if (!S_ISDIR(status.st_mode)) return;
    make_directories(to, S_IRWXU);
    // Of a repository only the commit matters, which locks and `config_version` scripts read.
    const bool repository = base_name(relative) == ".git";
    for (const std::string& name : list_directory(from)) {
      if (name.starts_with(".bunraku") && is_directory(join_path(from, name))) continue;
      if (!repository || name == "HEAD") {
        copy(join_path(from, name), join_path(relative, name), join_path(to, name));
      } else if (name != "bunraku") {
        make_symbolic_link(join_path(from, name), join_path(to, name));
      }
    }
    copy_access(from, status, to);
  }

  /// A link must lead to the same version from its new location. One in a module's files may be copied to nodes as it
  /// is written, and so stays.
  std::string moved_target(const std::string& link, const std::string& relative) const {
    std::string target = read_link(link);
    if (contains(relative, "/files/")) return target;
    std::string reached = absolute_path(target, parent_path(link));
    for (const std::string& root : {real_root_, root_}) {
      if (!is_within(reached, root)) continue;
      return target.starts_with('/') ? kept_ + reached.substr(root.size()) : target;
    }
    return reached;
  }

  std::string root_;
  std::string real_root_;
  std::string kept_;
};

void keep_tree(const std::string& root, const std::string& stamp, const std::vector<TreeMove>& moves) {
  const TreeKeeper keeper(root, stamp);
  const auto takes_all = [&](const TreeMove& move) {
    return move.target == root || move.target == join_path(root, kEnvironmentMark);
  };
  if (path_exists(join_path(root, kEnvironmentMark)) || std::ranges::any_of(moves, takes_all)) {
    keeper.fill_whole();
  }
  for (const TreeMove& move : moves) {
    const std::string target(without_prefix(move.target, join_path(root, "")));
    if (!target.starts_with('/') && !target.starts_with(".git/")) keeper.shield(target);
  }
}

}  // namespace

std::optional<std::string> find_kept_tree(const std::string& root, const std::string& stamp) {
  const PathRedirect none(nullptr);
  // The deploy may have known the root by another name.
  const std::string path = kept_version_path(root, stamp);
  const std::vector<std::string> names = list_directory(path);
  return names.empty() ? std::nullopt : std::optional(join_path(path, names.front()));
}

std::string removed_tree_path(const std::string& root) {
  return join_path(join_path(parent_path(root), ".bunraku-removed"), base_name(root));
}

bool is_stand_in(const std::string& root, const std::string& kept, std::string_view name) {
  const std::string target = link_target(join_path(kept, name));
  return !target.empty() && target == join_path(real_path_of(root).value_or(""), name);
}

void keep_leased_trees(const std::string& root, const std::vector<TreeMove>& moves) {
  std::vector<std::string> stamps = kept_stamps(root);
  const std::string present = deploy_stamp(root);
  if (is_leased(root, present) && !find_kept_tree(root, present)) stamps.push_back(present);
  for (size_t i = 0; i < stamps.size(); ++i) {
    try {
      if (stamps.size() - i > kMostKeptTrees) throw Error("kept-too-many", "{} newer ones are kept", kMostKeptTrees);
      keep_tree(root, stamps[i], moves);
    } catch (const Error& error) {
      log::warning(fmt::format("runs that are using an old version of {} will fail: {}", root, error.message()));
      discard_kept_tree(root, stamps[i]);
    }
  }
}

bool discard_unleased_trees(const std::string& root) {
  if (!path_exists(kept_trees_home(root))) return false;
  for (const std::string& stamp : kept_stamps(root)) {
    if (!is_leased(root, stamp)) discard_kept_tree(root, stamp);
  }
  if (!kept_stamps(root).empty()) return true;
  remove_tree(kept_trees_home(root));
  return false;
}

}  // namespace bunraku
