#include "rollout/bundle.h"

#include <fcntl.h>
#include <unistd.h>

#include "rollout/progress.h"
#include "support/digest.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/path_redirect.h"

namespace bunraku::rollout {
namespace {

Error link_conflict(const std::string& source) {
  return Error("source-link-conflict", "one resource copies the link {} and another follows it", source)
      .note("a masterless run can do only one of these; give both the same value of 'links'");
}

/// Names are bytes, which JSON cannot hold.
Message describe_file(const std::string& path, const struct stat& status) {
  return Message("file")
      .set("path", base64_encode(path))
      .set("mode", status.st_mode)
      .set("user", status.st_uid)
      .set("group", status.st_gid)
      .set("time", status.st_mtim.tv_sec)
      .set("nanoseconds", status.st_mtim.tv_nsec);
}

void send_regular_file(Channel& channel, const std::string& path, const std::string& source) {
  const Descriptor file = PathRedirect::access(
      source, [](const std::string& location) { return Descriptor(open(location.c_str(), O_RDONLY | O_CLOEXEC)); });
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) throw system_failure("read", source);
  channel.send(describe_file(path, status).set("size", status.st_size));
  channel.send_file(file.get(), status.st_size, source);
}

/// `source_permissions` and `checksum => mtime` read these.
void copy_status(const Message& file, const std::string& path) {
  const auto mode = static_cast<mode_t>(file.get("mode").integer_or());
  const timespec time{file.get("time").integer_or(), file.get("nanoseconds").integer_or()};
  const timespec times[] = {time, time};
  const bool owned = geteuid() != 0 || lchown(path.c_str(), static_cast<uid_t>(file.get("user").integer_or()),
                                              static_cast<gid_t>(file.get("group").integer_or())) == 0;
  // In a container the owner may not exist. The copy is then root's, and must not run as root.
  mode_t permissions = mode & (owned ? ALLPERMS : ACCESSPERMS);
  if (S_ISDIR(mode) && geteuid() != 0) permissions |= S_IRWXU;
  if ((!S_ISLNK(mode) && chmod(path.c_str(), permissions) != 0) ||
      utimensat(AT_FDCWD, path.c_str(), times, AT_SYMLINK_NOFOLLOW) != 0) {
    throw system_failure("set the mode and time of", path);
  }
}

}  // namespace

void Bundle::add(const std::string& path, const std::string& source, const struct stat& status, Contents contents) {
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode)) return;
  Entry& entry = entries_.try_emplace(path, Entry{source, status, contents}).first->second;
  if (contents == Contents::Sent) entry.contents = contents;
  if (entry.source == source && S_ISLNK(entry.status.st_mode) != S_ISLNK(status.st_mode)) throw link_conflict(source);
}

void Bundle::send(Channel& channel) {
  for (auto& [path, entry] : entries_) {
    if (std::exchange(entry.sent, true)) continue;
    if (S_ISREG(entry.status.st_mode) && entry.contents == Contents::Sent) {
      send_regular_file(channel, path, entry.source);
    } else if (!S_ISLNK(entry.status.st_mode)) {
      channel.send(describe_file(path, entry.status));
    } else {
      // The node would write what is below a link to wherever that leads.
      const auto below = entries_.lower_bound(path + "/");
      if (below != entries_.end() && below->first.starts_with(path + "/")) throw link_conflict(entry.source);
      const std::string target = PathRedirect::access(entry.source, read_link);
      channel.send(describe_file(path, entry.status).set("target", base64_encode(target)));
    }
  }
}

void unpack_file(Channel& channel, const Message& file, const std::string& directory) {
  const std::string path = absolute_path(base64_decode_lenient(file.get("path").string_or()), directory);
  if (!path.starts_with(directory + "/")) throw Error("bundle-malformed", "{} is outside the bundle", path);
  const auto mode = static_cast<mode_t>(file.get("mode").integer_or());
  make_directories(S_ISDIR(mode) ? path : std::string(parent_path(path)));
  if (S_ISLNK(mode)) {
    if (symlink(base64_decode_lenient(file.get("target").string_or()).c_str(), path.c_str()) != 0)
      throw system_failure("make", path);
  } else if (!S_ISDIR(mode)) {
    channel.receive_file(file.get("size").integer_or(), path);
  }
  copy_status(file, path);
}

}  // namespace bunraku::rollout
