#include "engine/files/rewrite.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "catalog/placeholder.h"
#include "engine/files/file_identity.h"
#include "engine/run.h"
#include "support/error.h"
#include "support/files.h"

namespace bunraku::engine {
namespace {

/// /dev/stdout and /proc/self/fd/1 may lead to a plain file, but stand for the descriptor.
bool is_kernel_path(std::string_view path) {
  return path.starts_with("/proc/") || path.starts_with("/dev/fd/") || path.starts_with("/dev/std");
}

/// In /proc, /sys, cgroups and their like, which have no blocks, a write is a command to the kernel.
bool holds_data(const std::string& path) {
  struct statfs details{};
  return statfs(path.c_str(), &details) == 0 &&
         (details.f_blocks > 0 || details.f_type == TMPFS_MAGIC || details.f_type == RAMFS_MAGIC ||
          details.f_type == OVERLAYFS_SUPER_MAGIC);
}

void redirect(int fd, int to, std::string_view path) {
  if (lseek(to, std::max<off_t>(lseek(fd, 0, SEEK_CUR), 0), SEEK_SET) < 0 ||
      fcntl(to, F_SETFL, fcntl(fd, F_GETFL) & O_APPEND) != 0 || dup3(to, fd, O_CLOEXEC) < 0) {
    throw system_failure("write", path);
  }
}

/// Leaves the offset alone, which is the writer's too.
bool file_holds_placeholder(int fd, std::string_view path) {
  constexpr ssize_t kOverlap = 256;
  char piece[32768];
  for (off_t offset = 0;; offset += static_cast<ssize_t>(sizeof piece) - kOverlap) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(fd, piece, sizeof piece, offset));
    if (count < 0) throw system_failure("read", path);
    if (count == 0 || holds_placeholder({piece, static_cast<size_t>(count)})) return count > 0;
  }
}

}  // namespace

std::unique_ptr<Rewrite> Rewrite::begin(Run& run, const std::string& path, const Options& options) {
  FileStatus status{};
  const bool follows = (options.flags & O_NOFOLLOW) == 0;
  const bool exists = fstatat(AT_FDCWD, path.c_str(), &status, follows ? 0 : AT_SYMLINK_NOFOLLOW) == 0;
  const bool plain = exists ? S_ISREG(status.st_mode) : errno == ENOENT && (options.flags & O_CREAT) != 0;
  if (!plain || path.ends_with('/') || is_kernel_path(absolute_path(path)) ||
      !holds_data(exists ? path : std::string(parent_path(path)))) {
    return nullptr;
  }
  const std::optional<PathHandle> handle = PathHandle::find(path, {.follow_last = true, .run = &run});
  if (!handle) return nullptr;
  auto rewrite = std::make_unique<Rewrite>(run, *handle);
  if (exists) {
    // With O_CREAT the kernel refuses a file that another user has planted in /tmp.
    const Descriptor file =
        handle->try_open(options.overrides_mode ? O_RDONLY : O_RDWR | (options.flags & O_CREAT), S_IRUSR);
    if (!file || !rewrite->start_from(file, options.kept_bytes)) return nullptr;
  } else if (!rewrite->stage(options.mode)) {
    return nullptr;
  }
  rewrite->draft_at_start_ = rewrite->draft_status();
  return rewrite;
}

Rewrite::Rewrite(Run& run, const PathHandle& handle) : handle_(handle), overwrite_(handle, run.settings()) {}

/// False if the directory takes no new file.
bool Rewrite::stage(mode_t mode) {
  if (!succeeds([&] { staged_.emplace(handle_, mode); })) return false;
  draft_ = Descriptor(fcntl(staged_->descriptor(), F_DUPFD_CLOEXEC, 0));
  if (!draft_) throw system_failure("write", handle_.path());
  return true;
}

bool Rewrite::start_from(const Descriptor& file, uint64_t kept_bytes) {
  FileStatus& status = file_at_start_.emplace();
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  if (has_other_names(handle_, status) || !stage(S_IRUSR | S_IWUSR) ||
      !copy_identity(file.get(), draft_.get(), status)) {
    staged_.reset();
    draft_ = memory_file();
    fchmod(draft_.get(), status.st_mode & ALLPERMS);
  }
  for (uint64_t left = std::min<uint64_t>(kept_bytes, status.st_size); left > 0;) {
    const ssize_t count = TEMP_FAILURE_RETRY(sendfile(draft_.get(), file.get(), nullptr, left));
    if (count < 0) throw system_failure("write", handle_.path());
    left = count == 0 ? 0 : left - count;
  }
  return true;
}

void Rewrite::attach_to_draft(int fd) const { redirect(fd, draft_.get(), handle_.path()); }

void Rewrite::attach_to_file(int fd) const {
  // After a rename the draft is the file.
  if (const std::optional<FileStatus> named = handle_.status(); !named || same_file(*named, draft_status())) return;
  redirect(fd, handle_.try_open(O_RDWR).get(), handle_.path());
}

FileStatus Rewrite::draft_status() const { return open_file_status(draft_.get(), "write", handle_.path()); }

/// The file's owner and mode, except for those that the writer has set on the draft.
FileStatus Rewrite::wanted_status(const std::optional<FileStatus>& file) const {
  const FileStatus draft = draft_status();
  FileStatus wanted = file.value_or(draft);
  if (draft.st_uid != draft_at_start_.st_uid) wanted.st_uid = draft.st_uid;
  if (draft.st_gid != draft_at_start_.st_gid) wanted.st_gid = draft.st_gid;
  if (draft.st_mode != draft_at_start_.st_mode) wanted.st_mode = draft.st_mode;
  return wanted;
}

bool Rewrite::was_written_by_others(const FileStatus& file) const {
  if (!file_at_start_) return true;
  const FileStatus& before = *file_at_start_;
  return !same_file(file, before) || file.st_size != before.st_size || file.st_mtim.tv_sec != before.st_mtim.tv_sec ||
         file.st_mtim.tv_nsec != before.st_mtim.tv_nsec;
}

/// False if the draft cannot take the file's place by a rename.
bool Rewrite::replace(const std::optional<FileStatus>& file) {
  if (!staged_ || overwrite_.written() != nullptr) return false;
  const FileStatus wanted = wanted_status(file);
  if (file) {
    const Descriptor old = handle_.open_file();
    if (file->st_nlink > 1 || is_in_use(old.get()) || !copy_identity(old.get(), draft_.get(), wanted)) return false;
  }
  staged_->seal({.mode = wanted.st_mode & ALLPERMS});
  // This fails in a directory that is sticky or append-only.
  return succeeds([&] { staged_->commit(handle_); });
}

void Rewrite::overwrite(bool complete) {
  // The offset is the writer's too.
  const off_t offset = lseek(draft_.get(), 0, SEEK_CUR);
  lseek(draft_.get(), 0, SEEK_SET);
  std::string bytes = read_all(draft_.get(), handle_.path());
  lseek(draft_.get(), offset, SEEK_SET);
  const std::optional<FileStatus> file = handle_.status();
  const auto prepare = [&](int fd) {
    if (!give_owner_and_mode(fd, wanted_status(file)))
      throw system_failure("set the owner and mode of", handle_.path());
  };
  if (const std::string* shown = overwrite_.written(); shown == nullptr || *shown != bytes) {
    overwrite_.write(std::move(bytes), complete, prepare);
  } else if (file) {
    prepare(handle_.open_file().get());
  }
}

bool Rewrite::adds_placeholder() const {
  return file_holds_placeholder(draft_.get(), handle_.path()) &&
         !(handle_.status() && file_holds_placeholder(handle_.open_file().get(), handle_.path()));
}

void Rewrite::expose() { overwrite(false); }

void Rewrite::commit() {
  const std::optional<FileStatus> file = handle_.status();
  const FileStatus draft = draft_status();
  // The writer may have removed the whole directory, or have emptied the file only for a program to fill it.
  const bool is_moot = file ? draft.st_size == 0 && overwrite_.written() == nullptr && was_written_by_others(*file)
                            : staged_ && draft.st_nlink == 0;
  if (!is_moot && !replace(file)) overwrite(true);
  overwrite_.finish();
}

void Rewrite::abandon() {
  // The draft may hold the space that the old contents need.
  staged_.reset();
  draft_ = Descriptor();
  overwrite_.undo();
}

}  // namespace bunraku::engine
