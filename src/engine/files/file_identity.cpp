#include "engine/files/file_identity.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <map>
#include <set>

#include "support/error.h"
#include "support/file_lock.h"
#include "support/mounts.h"
#include "support/text.h"
#include "support/unescaping.h"

namespace bunraku::engine {
namespace {

/// From the last name of what is mounted to a path that leads to the mount.
using BindMounts = std::multimap<std::string, std::string, std::less<>>;
using ExtendedAttributes = std::map<std::string, std::string>;

void add_bind_mounts(const std::string& process, BindMounts& mounts) {
  constexpr size_t kRootField = 3;
  constexpr size_t kPointField = 4;
  std::string table;
  // The process has ended, or there is no /proc.
  if (!succeeds([&] { table = read_file(process + "/mountinfo"); })) return;
  for (const std::string_view line : split(table, "\n")) {
    const std::vector<std::string_view> fields = split(line, " ");
    if (fields.size() <= kPointField || fields[kRootField] == "/") continue;
    mounts.emplace(unescape_kernel_field(base_name(fields[kRootField])),
                   process + "/root" + unescape_kernel_field(fields[kPointField]));
  }
}

/// Those of containers. Finding them takes a look at every process, so it is done once.
const BindMounts& bind_mounts_of_other_namespaces() {
  static const BindMounts mounts = [] {
    BindMounts found;
    std::set<ino_t> namespaces;
    FileStatus status{};
    if (stat("/proc/self/ns/mnt", &status) != 0) return found;
    namespaces.insert(status.st_ino);
    for (const std::string& name : list_directory("/proc")) {
      const std::string process = "/proc/" + name;
      if (!is_digit(name.front()) || stat((process + "/ns/mnt").c_str(), &status) != 0) continue;
      if (namespaces.insert(status.st_ino).second) add_bind_mounts(process, found);
    }
    return found;
  }();
  return mounts;
}

bool is_mounted_in(const BindMounts& mounts, const PathHandle& handle, const FileStatus& status) {
  const auto [first, last] = mounts.equal_range(std::string_view(handle.name()));
  return std::any_of(first, last, [&](const auto& mount) {
    FileStatus mounted{};
    return stat(mount.second.c_str(), &mounted) == 0 && same_file(mounted, status);
  });
}

/// A container's /etc/hosts is one.
bool is_mount_point(const PathHandle& handle) {
  constexpr uint64_t kMountRoot = 0x2000;  // STATX_ATTR_MOUNT_ROOT, from Linux 5.8.
  struct statx details{};
  if (statx(handle.directory(), handle.name(), AT_SYMLINK_NOFOLLOW, 0, &details) == 0 &&
      (details.stx_attributes_mask & kMountRoot) != 0) {
    return (details.stx_attributes & kMountRoot) != 0;
  }
  const Descriptor file(openat(handle.directory(), handle.name(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  return file && mount_id_of(file.get()) != mount_id_of(handle.directory());
}

/// Leaves out those that vouch for the old contents, which the kernel drops or renews on any write.
std::optional<ExtendedAttributes> extended_attributes(int fd) {
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t length = flistxattr(fd, names.data(), names.size());
  if (length < 0 && errno != ENOTSUP) return std::nullopt;
  ExtendedAttributes attributes;
  for (size_t start = 0; static_cast<ssize_t>(start) < length; start = names.find('\0', start) + 1) {
    const std::string name = &names[start];
    if (name == "security.capability" || name == "security.ima" || name == "security.evm") continue;
    std::string value(XATTR_SIZE_MAX, '\0');
    const ssize_t size = fgetxattr(fd, name.c_str(), value.data(), value.size());
    if (size < 0) return std::nullopt;
    attributes[name] = value.substr(0, static_cast<size_t>(size));
  }
  return attributes;
}

bool copy_extended_attributes(int from, int to) {
  const std::optional<ExtendedAttributes> wanted = extended_attributes(from);
  const std::optional<ExtendedAttributes> present = extended_attributes(to);
  if (!wanted || !present) return false;
  // A new file inherits its directory's default access list, which the old one may not have.
  for (const auto& [name, value] : *present) {
    if (!wanted->contains(name) && fremovexattr(to, name.c_str()) != 0) return false;
  }
  return std::all_of(wanted->begin(), wanted->end(), [&](const auto& attribute) {
    const auto& [name, value] = attribute;
    return (present->contains(name) && present->at(name) == value) ||
           fsetxattr(to, name.c_str(), value.data(), value.size(), 0) == 0;
  });
}

}  // namespace

bool has_other_names(const PathHandle& handle, const FileStatus& status) {
  if (status.st_nlink > 1 || is_mount_point(handle)) return true;
  BindMounts own;
  add_bind_mounts("/proc/self", own);
  return is_mounted_in(own, handle, status) || is_mounted_in(bind_mounts_of_other_namespaces(), handle, status);
}

bool is_in_use(int fd) {
  if (!try_lock_if_possible(fd)) return true;
  unlock(fd);
  // The kernel refuses a read lease on a file that is open for writing. Breaking a lease sends SIGIO unless another
  // signal is chosen, and SIGURG is ignored.
  fcntl(fd, F_SETSIG, SIGURG);
  if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN;
  fcntl(fd, F_SETLEASE, F_UNLCK);
  return false;
}

bool give_owner_and_mode(int to, const FileStatus& wanted) {
  FileStatus status{};
  if (fstat(to, &status) != 0) return false;
  const bool owned = status.st_uid == wanted.st_uid && status.st_gid == wanted.st_gid;
  if (owned && (status.st_mode & ALLPERMS) == (wanted.st_mode & ALLPERMS)) return true;
  return (owned || fchown(to, wanted.st_uid, wanted.st_gid) == 0) && fchmod(to, wanted.st_mode & ALLPERMS) == 0;
}

bool copy_identity(int from, int to, const FileStatus& wanted) {
  // In this order, neither the mode nor an access list ever applies to the wrong group.
  return fchown(to, static_cast<uid_t>(-1), wanted.st_gid) == 0 && copy_extended_attributes(from, to) &&
         give_owner_and_mode(to, wanted);
}

}  // namespace bunraku::engine
