#include "engine/files/path_handle.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "engine/run.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/newer_kernel.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

using Directory = std::shared_ptr<const Descriptor>;

constexpr int kDirectoryFlags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

bool errno_says_missing() { return errno == ENOENT || errno == ENOTDIR; }

/// Null, with errno set, on failure.
Directory share_directory(long fd) {
  return fd < 0 ? nullptr : std::make_shared<const Descriptor>(static_cast<int>(fd));
}

/// Resolves a path one name at a time, judging each link.
class PathWalk {
 public:
  explicit PathWalk(const LinkRules& rules) : rules_(rules) {}

  std::optional<PathHandle> walk(const PathHandle* link, std::string_view path, bool follow_last, size_t sealed_from) {
    std::optional<PathHandle> here;
    for (const std::string_view name : split(path, "/")) {
      if (name.empty()) continue;
      if (here && !enter(here, previous_offset(path, name), sealed_from)) return std::nullopt;
      if (here) {
        here = here->child(name);
      } else {
        here = link == nullptr || path.starts_with('/') ? root().child(name) : link->sibling(name);
      }
    }
    if (!here) return root();
    return follow_last ? followed(*here) : here;
  }

 private:
  static PathHandle root() {
    Directory directory = share_directory(open("/", kDirectoryFlags));
    if (!directory) throw system_failure("open", "/");
    return {std::move(directory), ".", "/"};
  }

  /// An offset within the name before `name`.
  static size_t previous_offset(std::string_view path, std::string_view name) {
    return path.find_last_not_of('/', name.data() - path.data() - 1);
  }

  /// Moves `here` past any link, and says whether it then is a directory.
  bool enter(std::optional<PathHandle>& here, size_t offset, size_t sealed_from) {
    if (offset < sealed_from) here = followed(*here);
    const std::optional<FileStatus> status = here ? here->status() : std::nullopt;
    return status && S_ISDIR(status->st_mode);
  }

  std::optional<PathHandle> followed(const PathHandle& handle) {
    constexpr int kMostLinks = 40;
    // Owner and target come from one descriptor, so the link cannot be swapped between the two.
    const Descriptor entry(openat(handle.directory(), handle.name(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (!entry && !errno_says_missing()) throw system_failure("examine", handle.path());
    const FileStatus status = entry ? open_file_status(entry.get(), "examine", handle.path()) : FileStatus{};
    if (!S_ISLNK(status.st_mode)) return handle;
    if (++links_ > kMostLinks) throw Error("link-loop", "there are too many levels of links at {}", handle.path());
    const std::string target = read_link_at(entry.get(), "", handle.path());
    std::optional<PathHandle> destination = walk(&handle, target, true, std::string::npos);
    const std::optional<FileStatus> reached = destination ? destination->status() : std::nullopt;
    if (reached && reached->st_uid != status.st_uid && may_be_planted(handle, status, target)) {
      throw Error("link-planted", "not following the link {}: user {} owns it, but not what it leads to", handle.path(),
                  status.st_uid);
    }
    return destination;
  }

  bool may_be_planted(const PathHandle& link, const FileStatus& status, const std::string& target) const {
    if (rules_.trusted || status.st_uid == 0 || geteuid() != 0) return false;
    const FileStatus directory = open_file_status(link.directory(), "examine", link.path());
    if (directory.st_uid == 0 && (directory.st_mode & (S_IWGRP | S_IWOTH)) == 0) return false;
    Resource* declared = rules_.run != nullptr ? rules_.run->find("File", link.path()) : nullptr;
    return declared == nullptr || declared->get("target") != target;
  }

  const LinkRules& rules_;
  int links_ = 0;
};

}  // namespace

std::string_view kind_name(const FileStatus& status) {
  switch (status.st_mode & S_IFMT) {
    case S_IFREG: return "file";
    case S_IFDIR: return "directory";
    case S_IFLNK: return "link";
    case S_IFIFO: return "fifo";
    case S_IFSOCK: return "socket";
    case S_IFCHR: return "characterSpecial";
    default: return "blockSpecial";
  }
}

bool same_file(const FileStatus& a, const FileStatus& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

std::optional<PathHandle> PathHandle::find(const std::string& path, const LinkRules& rules) {
  if (!rules.follow_last && path != "/") {
    // Most paths hold no link at all, and the kernel can vouch for that in one call.
    const kernel::OpenHow how{.flags = kDirectoryFlags & ~O_NOFOLLOW, .resolve = kernel::kResolveNoSymlinks};
    const std::string parent(parent_path(path));
    Directory directory = share_directory(syscall(kernel::kOpenat2, AT_FDCWD, parent.c_str(), &how, sizeof how));
    if (directory) return PathHandle(std::move(directory), std::string(base_name(path)), path);
    if (errno_says_missing()) return std::nullopt;
  }
  std::optional<PathHandle> handle = PathWalk(rules).walk(nullptr, path, rules.follow_last, rules.sealed_from);
  if (handle) handle->path_ = path;
  return handle;
}

PathHandle PathHandle::require(const std::string& path, const LinkRules& rules) {
  if (std::optional<PathHandle> handle = find(path, rules)) return std::move(*handle);
  throw Error("directory-missing", "Cannot create {}; parent directory {} does not exist", path, parent_path(path));
}

std::string PathHandle::pinned_path() const { return fmt::format("/proc/{}/fd/{}/{}", getpid(), directory(), name_); }

PathHandle PathHandle::sibling(std::string_view name) const {
  return {directory_, std::string(name), join_path(parent_path(path_), name)};
}

Directory PathHandle::open_directory() const {
  Directory opened = share_directory(openat(directory(), name(), kDirectoryFlags));
  if (!opened) throw system_failure("open the directory", path_);
  return opened;
}

PathHandle PathHandle::child(std::string_view name) const {
  return {open_directory(), std::string(name), join_path(path_, name)};
}

std::vector<PathHandle> PathHandle::children() const {
  const Directory inside = open_directory();
  const int fd = openat(inside->get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fd < 0 ? nullptr : fdopendir(fd), closedir);
  if (!listing) throw system_failure("list", path_);
  std::vector<PathHandle> handles;
  for (errno = 0; const dirent* entry = readdir(listing.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") handles.emplace_back(inside, std::string(name), join_path(path_, name));
  }
  // Half a listing of a source would make a purge remove the other half.
  if (errno != 0) throw system_failure("list", path_);
  std::sort(handles.begin(), handles.end(), [](const PathHandle& a, const PathHandle& b) { return a.name_ < b.name_; });
  return handles;
}

std::optional<FileStatus> PathHandle::status() const {
  FileStatus status{};
  if (fstatat(directory(), name(), &status, AT_SYMLINK_NOFOLLOW) == 0) return status;
  if (errno_says_missing()) return std::nullopt;
  throw system_failure("examine", path_);
}

std::string PathHandle::link_target() const { return read_link_at(directory(), name(), path_); }

Descriptor PathHandle::try_open(int flags, mode_t mode) const {
  // Without O_NONBLOCK, a named pipe put in the file's place would hang the run.
  return Descriptor(openat(directory(), name(), flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, mode));
}

Descriptor PathHandle::open_file() const {
  Descriptor file = try_open(O_RDONLY);
  if (!file) throw system_failure("read", path_);
  if (!S_ISREG(open_file_status(file.get(), "examine", path_).st_mode))
    throw Error("file-irregular", "{} is not a plain file", path_);
  return file;
}

void PathHandle::set_owner(uid_t user, gid_t group) const {
  if (fchownat(directory(), name(), user, group, AT_SYMLINK_NOFOLLOW) != 0) {
    throw system_failure("change the ownership of", path_);
  }
}

void PathHandle::set_mode(mode_t mode) const {
  if (fchmodat(directory(), name(), mode, AT_SYMLINK_NOFOLLOW) == 0) return;
  if (errno == EOPNOTSUPP) {
    // The C library needs /proc for the call above, and an installer's chroot may have none.
    const Descriptor file = try_open(O_RDONLY);
    if (file && fchmod(file.get(), mode) == 0) return;
  }
  throw system_failure("change the mode of", path_);
}

void PathHandle::make_directory(std::optional<mode_t> mode) const {
  const mode_t usual_mask = mode ? umask(0) : 0;
  const int result = mkdirat(directory(), name(), mode.value_or(ACCESSPERMS));
  if (mode) umask(usual_mask);
  if (result != 0) throw system_failure("create the directory", path_);
}

void PathHandle::make_link(const std::string& target) const {
  if (symlinkat(target.c_str(), directory(), name()) == 0) return;
  if (errno != EEXIST) throw system_failure("create the link", path_);
  const std::string staged = staging_name(*this) + ".link";
  unlinkat(directory(), staged.c_str(), 0);
  if (symlinkat(target.c_str(), directory(), staged.c_str()) == 0 &&
      renameat(directory(), staged.c_str(), directory(), name()) == 0) {
    return;
  }
  const Error failure = system_failure("create the link", path_);
  unlinkat(directory(), staged.c_str(), 0);
  throw Error(failure);
}

void PathHandle::remove() const {
  check_stack();
  if (unlinkat(directory(), name(), 0) == 0 || errno == ENOENT) return;
  if (errno != EISDIR) throw system_failure("remove", path_);
  for (const PathHandle& inner : children()) inner.remove();
  if (unlinkat(directory(), name(), AT_REMOVEDIR) != 0) throw system_failure("remove", path_);
}

std::string staging_name(const PathHandle& handle) {
  return fmt::format("{}{:016x}", kStagingPrefix, std::hash<std::string_view>()(handle.name()));
}

}  // namespace bunraku::engine
