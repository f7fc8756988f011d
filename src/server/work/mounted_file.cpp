#include "server/work/mounted_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "support/clock.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/file_trace.h"
#include "support/files.h"
#include "support/string_map.h"

namespace bunraku::server {
namespace {

std::string descriptor_link(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

struct KnownDigest {
  FileStamp stamp;
  std::string value;
};

/// Every agent asks for the digest of every plugin in every run.
StringMap<KnownDigest>& known_digests() {
  constexpr size_t kMostKnown = 20000;
  static StringMap<KnownDigest> known;
  if (known.size() > kMostKnown) known.clear();
  return known;
}

/// The time counts across files, since a tree of small ones can take long too.
void note_progress(const std::function<void()>& on_progress) {
  constexpr double kProgressPeriod = 0.1;
  static double last = 0;
  if (monotonic_seconds() - last < kProgressPeriod) return;
  last = monotonic_seconds();
  on_progress();
}

/// The message is the same for a target that is absent, so that a node learns nothing of what is outside.
Error link_not_served(const std::string& path) {
  return Error(errors::kLinkNotServed, "cannot serve {}: a link leads nowhere, or to something that is not served",
               path)
      .note(
          "a link may lead within its mount or into the environment's modules, but not to manifests, templates or "
          "Hiera data");
}

}  // namespace

bool Boundary::allows(const std::string& real_path) const {
  return is_within(real_path, directory) || (beyond != nullptr && beyond->holds(real_path));
}

std::string path_of_descriptor(const Descriptor& file) { return read_link(descriptor_link(file)); }

std::optional<MountedFile> MountedFile::open(const std::string& path, bool follow_last, const Boundary& boundary) {
  MountedFile file;
  // O_PATH opens nothing for reading, so a device or a pipe is not disturbed.
  file.handle_ = Descriptor(::open(path.c_str(), O_PATH | O_CLOEXEC | (follow_last ? 0 : O_NOFOLLOW)));
  if (!file.handle_ && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG)) {
    if (errno == ELOOP || entry_exists(path)) throw link_not_served(path);
    return std::nullopt;
  }
  if (!file.handle_ || fstat(file.handle_.get(), &file.status_) != 0) throw system_failure("read", path);
  file.real_path_ = path_of_descriptor(file.handle_);
  if (!boundary.allows(file.real_path_)) throw link_not_served(path);
  return file;
}

std::optional<MountedFile> MountedFile::child(const std::string& name, bool follow, const Boundary& boundary) const {
  MountedFile file;
  file.real_path_ = join_path(real_path_, name);
  file.handle_ = Descriptor(openat(handle_.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  // Only a link can lead out, so nothing else needs the costly check.
  if (file.handle_ && fstat(file.handle_.get(), &file.status_) == 0 && !(follow && S_ISLNK(file.status_.st_mode))) {
    if (!boundary.allows(file.real_path_)) throw link_not_served(file.real_path_);
    return file;
  }
  return open(file.real_path_, follow, boundary);
}

Descriptor MountedFile::reader() const {
  Descriptor file(::open(descriptor_link(handle_).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw system_failure("read", real_path_);
  return file;
}

engine::Checksum MountedFile::checksum(const engine::ChecksumKind& kind,
                                       const std::function<void()>& on_progress) const {
  if (kind.is_time()) return {&kind, ruby_time(kind.name == "mtime" ? status_.st_mtime : status_.st_ctime)};
  if (!kind.algorithm) return {&kind, ""};
  const FileStamp stamp = FileStamp::of(status_);
  KnownDigest& known = known_digests()[fmt::format("{} {}", kind.name, real_path_)];
  if (known.stamp != stamp) {
    const bool settled = !stamp.is_recent();
    engine::Checksummer sum(kind);
    engine::read_pieces(reader().get(), real_path_, [&](std::string_view piece) {
      sum.update(piece);
      note_progress(on_progress);
    });
    known = {settled ? stamp : FileStamp(), sum.finish().value};
  }
  return {&kind, known.value};
}

std::vector<std::string> MountedFile::names() const {
  // The descriptor's number means another file a moment later.
  const FileTrace::Recording untraced(nullptr);
  if (access(descriptor_link(handle_).c_str(), R_OK) != 0) throw system_failure("list", real_path_);
  return list_directory(descriptor_link(handle_));
}

std::string MountedFile::link_target() const { return read_link_at(handle_.get(), "", ""); }

}  // namespace bunraku::server
