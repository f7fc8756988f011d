#include "engine/files/overwrite.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "catalog/catalog.h"
#include "engine/run.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/log.h"

namespace bunraku::engine {
namespace {

constexpr std::string_view kUndoDirectory = "overwrites";
constexpr std::string_view kUndoMagic = "bunraku-undo ";
constexpr uint64_t kUndoFormat = 1;
constexpr std::string_view kUndoSuffix = ".undo";

/// A provider may write with another user's effective id, but the state directory is root's.
class RealUser : NonCopyable {
 public:
  RealUser() : effective_(geteuid()), switched_(getuid() == 0 && effective_ != 0 && seteuid(0) == 0) {}
  ~RealUser() {
    if (switched_ && seteuid(effective_) != 0) std::abort();
  }

 private:
  uid_t effective_;
  bool switched_;
};

struct OpenFile {
  Descriptor descriptor;
  uint64_t inode = 0;
  std::string contents;
};

/// Without a descriptor if the file is absent.
OpenFile open_for_overwriting(const PathHandle& handle) {
  OpenFile file{handle.try_open(O_RDWR)};
  if (!file.descriptor && errno == ENOENT) return file;
  FileStatus status{};
  if (!file.descriptor || fstat(file.descriptor.get(), &status) != 0) throw system_failure("write", handle.path());
  if (!S_ISREG(status.st_mode)) throw Error("file-irregular", "{} is not a plain file", handle.path());
  file.inode = status.st_ino;
  file.contents = read_all(file.descriptor.get(), handle.path());
  return file;
}

void write_in_place(int fd, std::string_view bytes, std::string_view path) {
  const auto size = static_cast<off_t>(bytes.size());
  // A file system that cannot reserve space fails in the write, which is then undone.
  if (size > 0 && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && (errno == ENOSPC || errno == EDQUOT)) {
    throw system_failure("write", path);
  }
  lseek(fd, 0, SEEK_SET);
  write_all(fd, bytes, path);
  if (ftruncate(fd, size) != 0 || (fsync(fd) != 0 && errno != EINVAL)) throw system_failure("write", path);
}

bool is_left_by(const UndoRecord& record, const OpenFile& file) {
  return file.descriptor && (record.inode == 0 || record.inode == file.inode) && record.explains(file.contents);
}

void put_back(const UndoRecord& record, const PathHandle& handle, const OpenFile& file) {
  if (record.inode == 0) {
    handle.remove();
  } else if (file.contents != record.original) {
    write_in_place(file.descriptor.get(), record.original, handle.path());
  }
}

void restore_from(Run& run, const UndoRecord& record, const std::string& record_path) {
  const std::optional<PathHandle> handle = PathHandle::find(record.path, {.follow_last = true, .run = &run});
  const OpenFile file = handle ? open_for_overwriting(*handle) : OpenFile();
  const bool is_old = record.inode == 0 ? !file.descriptor : file.descriptor && file.contents == record.original;
  if (is_old || (record.complete && file.descriptor && file.contents == record.after)) return;
  if (handle && is_left_by(record, file)) {
    put_back(record, *handle, file);
    log::notice(fmt::format("Restored {}, which an earlier run left half written", record.path));
  } else if (record.inode != 0) {
    const std::string copy = record_path + ".old";
    write_file_atomically(copy, record.original, S_IRUSR | S_IWUSR);
    log::warning(fmt::format("{} has changed since a run was stopped while writing it; its old contents are in {}",
                             record.path, copy));
  }
}

void finish_overwrite(Run& run, const std::string& path) {
  const Descriptor file = open_journal_record(path);
  if (!try_lock(file, path)) return;
  if (path.ends_with(kUndoSuffix)) {
    const UndoRecord record = UndoRecord::parse(read_all(file.get(), path), path);
    if (run.noop()) return log::notice(fmt::format("Would have restored {} if it is half written", record.path));
    restore_from(run, record, path);
  }
  if (!run.noop() && unlink(path.c_str()) != 0) throw system_failure("remove", path);
}

}  // namespace

std::string UndoRecord::serialize() const {
  return fmt::format("{}{} {} {:d} {} {} {} {}\n{}{}{}{}", kUndoMagic, kUndoFormat, inode, complete, path.size(),
                     original.size(), before.size(), after.size(), path, original, before, after);
}

UndoRecord UndoRecord::parse(std::string_view bytes, std::string_view origin) {
  const auto malformed = [&] { return Error("state-malformed", "{} is not a record of a write", origin); };
  if (!bytes.starts_with(kUndoMagic)) throw malformed();
  bytes.remove_prefix(kUndoMagic.size());
  const auto number = [&] {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), value);
    if (error != std::errc() || end == bytes.data() + bytes.size()) throw malformed();
    bytes.remove_prefix(static_cast<size_t>(end - bytes.data()) + 1);
    return value;
  };
  if (number() > kUndoFormat) throw Error("state-too-new", "{} is from a newer release", origin);
  UndoRecord record{.inode = number(), .complete = number() != 0};
  const std::pair<std::string*, uint64_t> parts[] = {
      {&record.path, number()}, {&record.original, number()}, {&record.before, number()}, {&record.after, number()}};
  for (const auto& [part, size] : parts) {
    if (size > bytes.size()) throw malformed();
    *part = bytes.substr(0, size);
    bytes.remove_prefix(size);
  }
  return record;
}

bool UndoRecord::explains(std::string_view contents) const {
  if (contents.size() < std::min(before.size(), after.size()) ||
      contents.size() > std::max(before.size(), after.size())) {
    return false;
  }
  // After a power cut, any block may be old or new, and a block beyond the old end may be zeros.
  for (size_t i = 0; i < contents.size(); ++i) {
    const char old = i < before.size() ? before[i] : '\0';
    if (contents[i] != old && (i >= after.size() || contents[i] != after[i])) return false;
  }
  return true;
}

Overwrite::Overwrite(PathHandle handle, const Settings& settings)
    : handle_(std::move(handle)), directory_(settings, kUndoDirectory) {}

void Overwrite::keep_record() {
  const RealUser root;
  const std::string earlier = record_path_;
  const std::string name = earlier.empty() ? new_uuid() + std::string(kUndoSuffix) : std::string(base_name(earlier));
  try {
    directory_.add([&](const std::string& directory) {
      const PathHandle handle = PathHandle::require(join_path(directory, name), {.trusted = true});
      auto file = std::make_unique<StagedFile>(handle);
      file->write(record_->serialize());
      file->seal({.mode = S_IRUSR | S_IWUSR});
      file->commit(handle);
      record_file_ = std::move(file);
      record_path_ = handle.path();
    });
  } catch (Error& error) {
    throw error.prefix(fmt::format("{} must be written in place, but no copy of it can be kept", handle_.path()));
  }
  if (!earlier.empty() && earlier != record_path_) unlink(earlier.c_str());
}

void Overwrite::write(std::string bytes, bool complete, FunctionRef<void(int)> prepare) {
  OpenFile file = open_for_overwriting(handle_);
  if (!record_ && file.descriptor && file.contents == bytes) return prepare(file.descriptor.get());
  if (!record_) record_ = {.path = handle_.path(), .inode = file.inode, .original = file.contents};
  record_->complete = complete;
  record_->before = std::move(file.contents);
  record_->after = std::move(bytes);
  keep_record();
  if (!file.descriptor) {
    file.descriptor = handle_.try_open(O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (!file.descriptor) throw system_failure("write", handle_.path());
  }
  prepare(file.descriptor.get());
  write_in_place(file.descriptor.get(), record_->after, handle_.path());
}

void Overwrite::finish() {
  const RealUser root;
  if (!record_path_.empty() && unlink(record_path_.c_str()) != 0 && errno != ENOENT) {
    throw system_failure("remove", record_path_);
  }
  record_path_.clear();
  record_.reset();
}

void Overwrite::undo() {
  if (!record_) return;
  if (const OpenFile file = open_for_overwriting(handle_); is_left_by(*record_, file))
    put_back(*record_, handle_, file);
  finish();
}

void restore_overwritten_files(Run& run) {
  for (const std::string& path : JournalDirectory(run.settings(), kUndoDirectory).list()) {
    try {
      if (path.ends_with(kUndoSuffix) || base_name(path).starts_with(kStagingPrefix)) finish_overwrite(run, path);
    } catch (const Error& error) {
      log::error("Could not restore what an earlier run left half written: " + error.message());
    }
  }
}

}  // namespace bunraku::engine
