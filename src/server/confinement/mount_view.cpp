#include "server/confinement/mount_view.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

constexpr mode_t kOpenDirectoryMode = 0755;

void bind_mount(const std::string& source, const std::string& target) {
  if (mount(source.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0) {
    throw system_failure("mount", target);
  }
}

/// Mounts below it stay as they are.
void remount_read_only(const std::string& path) {
  constexpr unsigned long kFlags = MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV;
  if (mount(nullptr, path.c_str(), nullptr, kFlags, nullptr) != 0) throw system_failure("protect", path);
}

void make_read_only(const std::string& path) {
  bind_mount(path, path);
  remount_read_only(path);
}

/// Fills `target` with a stand-in that nobody may open for each entry of `source`, so that an attempt to read one is
/// refused and is not taken for an absence. The paths in `kept` are the real ones.
void fill_cover(const std::string& source, const std::string& target, const std::vector<std::string>& kept) {
  for (const std::string& name : list_directory(source)) {
    const std::string from = join_path(source, name);
    const std::string to = join_path(target, name);
    struct stat status{};
    if (lstat(from.c_str(), &status) != 0) continue;
    const bool made = S_ISLNK(status.st_mode)   ? symlink(read_link(from).c_str(), to.c_str()) == 0
                      : S_ISDIR(status.st_mode) ? mkdir(to.c_str(), 0) == 0
                                                : mknod(to.c_str(), S_IFREG, 0) == 0;
    if (!made) throw system_failure("hide", to);
    if (S_ISLNK(status.st_mode)) continue;
    if (contains(kept, to)) {
      bind_mount(from, to);
    } else if (std::ranges::any_of(kept, [&](const auto& path) { return is_within(path, to); })) {
      if (chmod(to.c_str(), kOpenDirectoryMode) != 0) throw system_failure("hide", to);
      fill_cover(from, to, kept);
    }
  }
}

void cover(const std::string& path, const std::vector<std::string>& kept) {
  const Descriptor real(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!real) {
    // A device cannot be opened on a mount without devices.
    bind_mount("/dev/null", path);
    remount_read_only(path);
    return;
  }
  if (mount("tmpfs", path.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") != 0) throw system_failure("hide", path);
  fill_cover(fmt::format("/proc/self/fd/{}", real.get()), path, kept);
}

/// What a cover over `closed` lets through. Of the site's paths it is whole entries, so that a change below one of
/// them is seen at once, and any other change shows in the stamp of `closed`.
std::vector<std::string> needed_within(const std::string& closed, const ProtectedPaths& paths) {
  std::vector<std::string> needed = paths.installation;
  for (const std::string& path : paths.site_paths) {
    if (path != closed && is_within(path, closed)) needed.push_back(path.substr(0, path.find('/', closed.size() + 1)));
  }
  return needed;
}

FileStamp stamp_of_descriptor(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? FileStamp::of(status) : FileStamp();
}

/// The account's own directory does not count, since it could open that again and reach beneath the cover.
bool is_closed_to(const Account& account, const std::string& directory) {
  struct stat status{};
  if (stat(directory.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid == account.user) return false;
  return (status.st_mode & S_IXOTH) == 0 && !account.can_access(directory, X_OK);
}

bool may_write_in(const Account& account, const std::string& directory) {
  struct stat status{};
  if (stat(directory.c_str(), &status) != 0) return false;
  return status.st_uid == account.user || ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0);
}

/// A directory that was renamed would take the keys to where the next server does not hide them. A mount point cannot
/// be renamed.
void pin_ancestors(const std::set<std::string>& ancestors, const Account& account) {
  for (const std::string& directory : ancestors) {
    if (directory != "/" && may_write_in(account, std::string(parent_path(directory))))
      bind_mount(directory, directory);
  }
}

/// A new autosign.conf there would be a program that runs with the CA's rights. Subdirectories stay writable.
void close_confdir(const ProtectedPaths& paths, const Account& account) {
  if (!may_write_in(account, paths.confdir) || paths.confdir == parent_path(paths.store)) return;
  for (const std::string& name : list_directory(paths.confdir)) {
    const std::string path = join_path(paths.confdir, name);
    if (struct stat status{}; lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) bind_mount(path, path);
  }
  make_read_only(paths.confdir);
}

/// Drops the paths that an earlier cover has hidden.
std::vector<std::string> still_present(std::vector<std::string> paths) {
  std::erase_if(paths, [](const std::string& path) { return access(path.c_str(), F_OK) != 0; });
  return paths;
}

}  // namespace

bool enter_mount_namespace() {
  return unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0;
}

MountView::MountView(const ProtectedPaths& paths, const Account& account) : published_(paths.published) {
  const std::string working_directory = real_path_of(".").value_or("/");
  open_closed_directories(paths, account);
  const std::vector<std::string> hidden = still_present(paths.hidden);
  std::vector<std::string> read_only = still_present(paths.configuration_files);
  for (std::string& path : still_present(paths.agent_directories)) read_only.push_back(std::move(path));
  pin_ancestors(ancestors_of({hidden, read_only}), account);
  close_confdir(paths, account);
  for (const std::string& path : read_only) make_read_only(path);
  for (const std::string& path : hidden) cover(path, paths.published);
  for (const std::string& path : still_present(paths.published)) remount_read_only(path);
  // Until it is entered again, the working directory leads underneath the new mounts.
  if (chdir(working_directory.c_str()) != 0 && chdir("/") != 0) throw system_failure("enter", "/");
}

// The program or the whole site may lie in a directory that only root can enter, such as /root. The account then gets
// through to what the server is set to use, whose own modes still apply, and to nothing else there.
void MountView::open_closed_directories(const ProtectedPaths& paths, const Account& account) {
  for (const std::string& directory : ancestors_of({paths.installation, paths.site_paths})) {
    if (is_within_any(directory, paths.code_directories) || !is_closed_to(account, directory) ||
        real_path_of(directory) != directory) {
      continue;
    }
    Descriptor real(open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    const FileStamp stamp = stamp_of_descriptor(real);
    closed_directories_.emplace_back(std::move(real), stamp);
    cover(directory, needed_within(directory, paths));
  }
}

bool MountView::outdated() const {
  const auto replaced = [](const std::string& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 && status.st_nlink == 0;
  };
  const auto changed = [](const auto& directory) { return stamp_of_descriptor(directory.first) != directory.second; };
  return std::ranges::any_of(published_, replaced) || std::ranges::any_of(closed_directories_, changed);
}

}  // namespace bunraku::server
