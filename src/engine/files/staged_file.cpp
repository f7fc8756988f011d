#include "engine/files/staged_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "catalog/catalog.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"

namespace bunraku::engine {
namespace {

/// The file at `handle`, locked, provided that it is free and still there once it is locked.
Descriptor lock_staged_file(const PathHandle& handle) {
  Descriptor file = handle.try_open(O_RDONLY);
  FileStatus held{};
  if (!file || !try_lock_if_possible(file.get()) || fstat(file.get(), &held) != 0) return Descriptor();
  const std::optional<FileStatus> named = handle.status();
  return named && same_file(*named, held) ? std::move(file) : Descriptor();
}

}  // namespace

StagedFile::StagedFile(const PathHandle& beside, mode_t mode)
    : handle_(beside.sibling(staging_name(beside))), shown_path_(beside.path()) {
  if (create(mode)) return;
  remove_if_abandoned();
  if (create(mode)) return;
  handle_ = beside.sibling(std::string(kStagingPrefix) + new_uuid());
  if (!create(mode)) throw Error("staging-failed", "cannot write {}: its temporary file was taken away", shown_path_);
}

StagedFile::~StagedFile() {
  if (!committed_) unlinkat(handle_.directory(), handle_.name(), 0);
}

/// False if the name is not ours to use.
bool StagedFile::create(mode_t mode) {
  writer_ = Descriptor(openat(handle_.directory(), handle_.name(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!writer_ && errno == EEXIST) return false;
  if (!writer_) throw system_failure("write", shown_path_);
  // The lock has a descriptor of its own, because a file that is open for writing cannot be run to validate it.
  lock_ = lock_staged_file(handle_);
  FileStatus written{};
  FileStatus locked{};
  return lock_ && fstat(writer_.get(), &written) == 0 && fstat(lock_.get(), &locked) == 0 && same_file(written, locked);
}

void StagedFile::remove_if_abandoned() const {
  if (const Descriptor abandoned = lock_staged_file(handle_)) unlinkat(handle_.directory(), handle_.name(), 0);
}

void StagedFile::write(std::string_view bytes) { write_all(writer_.get(), bytes, shown_path_); }

void StagedFile::seal(const Attributes& attributes) {
  const int fd = writer_.get();
  const FileStatus status = open_file_status(fd, "write", shown_path_);
  const uid_t user = attributes.user.value_or(status.st_uid);
  const gid_t group = attributes.group.value_or(status.st_gid);
  if ((user != status.st_uid || group != status.st_gid) && fchown(fd, user, group) != 0) {
    throw system_failure("set the ownership of", shown_path_);
  }
  if (fchmod(fd, attributes.mode) != 0) throw system_failure("set the mode of", shown_path_);
  if (attributes.times_of != nullptr) {
    const timespec times[] = {attributes.times_of->st_atim, attributes.times_of->st_mtim};
    if (futimens(fd, times) != 0) throw system_failure("set the times of", shown_path_);
  }
  if (attributes.durable && fsync(fd) != 0 && errno != EINVAL) throw system_failure("write", shown_path_);
  writer_ = Descriptor();
}

void StagedFile::commit(const PathHandle& destination) {
  if (renameat(handle_.directory(), handle_.name(), destination.directory(), destination.name()) != 0) {
    throw system_failure("replace", destination.path());
  }
  committed_ = true;
}

}  // namespace bunraku::engine
