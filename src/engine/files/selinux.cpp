#include "engine/files/selinux.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "support/shared_library.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// Null where SELinux is off.
const SharedLibrary* selinux() {
  static const auto library =
      path_exists("/sys/fs/selinux/enforce") ? std::optional<SharedLibrary>("libselinux.so.1") : std::nullopt;
  return library && *library ? &*library : nullptr;
}

bool stores_labels(const PathHandle& handle) {
  constexpr long kGfs2 = 0x01161970;
  constexpr long kJfs = 0x3153464a;
  constexpr long kZfs = 0x2fc12fc1;
  constexpr long kKinds[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, kGfs2, kJfs, kZfs};
  // A directory may be a mount point, and then the one that holds it says nothing about it.
  const std::optional<FileStatus> status = handle.status();
  const PathHandle inside = status && S_ISDIR(status->st_mode) ? handle.child(".") : handle;
  struct statfs system{};
  return fstatfs(inside.directory(), &system) == 0 && contains(kKinds, system.f_type);
}

/// Frees `context`.
SecurityLabel take_label(char* context) {
  SecurityLabel label;
  if (context == nullptr) return label;
  size_t part = 0;
  for (const char c : std::string_view(context)) {
    // A range has colons of its own.
    if (c == ':' && part + 1 < label.size()) {
      ++part;
    } else {
      label.at(part) += c;
    }
  }
  selinux()->function<void(char*)>("freecon")(context);
  return part < 2 ? SecurityLabel() : label;
}

}  // namespace

std::optional<SecurityLabel> label_of(const PathHandle& handle) {
  if (selinux() == nullptr || !stores_labels(handle)) return std::nullopt;
  char* context = nullptr;
  if (selinux()->function<int(const char*, char**)>("lgetfilecon")(handle.pinned_path().c_str(), &context) < 0) {
    return std::nullopt;
  }
  return take_label(context);
}

SecurityLabel default_label(const std::string& path, mode_t kind) {
  char* context = nullptr;
  if (selinux() == nullptr) return {};
  if (selinux()->function<int(const char*, mode_t, char**)>("matchpathcon")(path.c_str(), kind, &context) < 0)
    return {};
  return take_label(context);
}

void set_label(const PathHandle& handle, const SecurityLabel& label) {
  const std::string context = join({label.begin(), label.end() - (label.back().empty() ? 1 : 0)}, ":");
  auto* set = selinux()->function<int(const char*, const char*)>("lsetfilecon");
  if (set(handle.pinned_path().c_str(), context.c_str()) != 0)
    throw system_failure("set the SELinux label of", handle.path());
}

}  // namespace bunraku::engine
