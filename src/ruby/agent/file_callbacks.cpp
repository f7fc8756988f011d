// Files that providers write through Puppet::Util::FileType, with the same care as the file type takes.

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>

#include "engine/files/bucket.h"
#include "engine/files/mode.h"
#include "engine/files/staged_file.h"
#include "environment/settings.h"
#include "ruby/agent/bridge.h"
#include "ruby/callbacks.h"
#include "support/error.h"

namespace bunraku::ruby {
namespace {

using engine::FileStatus;
using engine::Place;

Place place_at(std::string_view path) {
  return Place::require(absolute_path(path), {.follow_last = true, .run = &Bridge::current().run()});
}

/// A container's /etc/hosts is one.
bool is_mount_point(const Place& place) {
  struct statx details{};
  return statx(place.folder(), place.name(), AT_SYMLINK_NOFOLLOW, 0, &details) == 0 &&
         (details.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

/// Whether another file can take this one's place without anything else changing.
bool is_replaceable(const Place& place, const FileStatus& old) {
  const bool can_own =
      geteuid() == 0 || (old.st_uid == geteuid() && (old.st_gid == getegid() || group_member(old.st_gid) != 0));
  return S_ISREG(old.st_mode) && old.st_nlink == 1 && can_own && !is_mount_point(place) &&
         faccessat(place.folder(), ".", W_OK, AT_EACCESS) == 0 &&
         faccessat(place.folder(), place.name(), W_OK, AT_EACCESS) == 0;
}

void overwrite_in_place(const Place& place, std::string_view bytes) {
  const Descriptor file(openat(place.folder(), place.name(), O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC));
  if (!file) throw system_failure("write", place.path());
  write_all(file.get(), bytes, place.path());
}

/// As far as the system allows. Access lists and security labels are among them.
void copy_extended_attributes(const std::string& from, const std::string& to) {
  constexpr size_t kLargest = size_t{64} * 1024;
  std::string names(kLargest, '\0');
  std::string value(kLargest, '\0');
  names.resize(static_cast<size_t>(std::max<ssize_t>(llistxattr(from.c_str(), names.data(), names.size()), 0)));
  for (size_t start = 0; start < names.size(); start = names.find('\0', start) + 1) {
    const ssize_t size = lgetxattr(from.c_str(), &names[start], value.data(), value.size());
    if (size >= 0) lsetxattr(to.c_str(), &names[start], value.data(), static_cast<size_t>(size), 0);
  }
}

/// A path, its new contents, and the mode for a file that is new.
Value write_whole_file(Given given) {
  const Place place = place_at(given.string(0));
  const std::optional<FileStatus> old = place.status();
  if (old && !is_replaceable(place, *old)) {
    overwrite_in_place(place, given.string(1));
    return {};
  }
  engine::StagedFile staged(place);
  staged.write(given.string(1));
  if (old) {
    staged.seal({.user = old->st_uid, .group = old->st_gid, .mode = old->st_mode & ALLPERMS});
    copy_extended_attributes(place.pinned_path(), staged.place().pinned_path());
  } else {
    staged.seal({.mode = static_cast<mode_t>(given.integer(2))});
  }
  staged.commit(place);
  return {};
}

Value back_up_file(Given given) {
  const Settings& settings = Bridge::current().run().settings();
  const engine::Bucket bucket(std::string(settings.value("clientbucketdir").as_string()),
                              settings.value("digest_algorithm").as_string());
  return Value::string(bucket.store(place_at(given.string(0))));
}

Value apply_file_mode(Given given) {
  if (!engine::is_valid_mode(given.string(0))) throw Error("ruby-argument", "'{}' is not a file mode", given.string(0));
  if (const auto bits = engine::numeric_mode(given.string(0))) return Value::integer(*bits);
  return Value::integer(engine::apply_mode(given.string(0), static_cast<mode_t>(given.integer(1)), given[2].truthy()));
}

Value read_source_bytes(Given given) {
  const std::optional<std::string> bytes = Bridge::current().run().read_source(given.string(0));
  return bytes ? Value::string(*bytes) : Value();
}

constexpr NamedCallback kFileCallbacks[] = {
    {"write_whole_file", write_whole_file},
    {"back_up_file", back_up_file},
    {"apply_file_mode", apply_file_mode},
    {"read_source", read_source_bytes},
    {"valid_file_mode?", [](Given given) { return Value::boolean(engine::is_valid_mode(given.string(0))); }},
};

}  // namespace

void define_file_callbacks() { define_callbacks(kFileCallbacks); }

}  // namespace bunraku::ruby
