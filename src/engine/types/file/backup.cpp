#include "engine/types/file/backup.h"

#include "engine/attributes.h"
#include "engine/file_server.h"
#include "engine/files/bucket.h"
#include "engine/run.h"
#include "environment/settings.h"
#include "support/stack_guard.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

bool backs_up_to_bucket(const FileSpec& spec) { return !spec.backup.empty() && !spec.backup.starts_with('.'); }

/// The filebucket that `backup` names, on this machine or on a server.
class NamedBucket {
 public:
  NamedBucket(const Resource& file, const FileSpec& spec) {
    check_backup(file, spec);
    Resource& bucket = *file.run().find("Filebucket", spec.backup);
    if (const Value directory = bucket.get("path"); directory.is_string()) {
      local_.emplace(directory.as_string(), file.run().settings().string("digest_algorithm"));
      return;
    }
    address_ = {ruby_to_s(bucket.get("server")), ruby_to_s(bucket.get("port"))};
    server_ = file.run().files().server();
    if (server_ == nullptr) {
      throw Error("bucket-remote", "Filebucket[{}] is on a server, and this run has none", spec.backup);
    }
  }

  std::string store(const PathHandle& handle) const {
    return local_ ? local_->store(handle) : server_->store_in_bucket(address_, handle);
  }

  void read(std::string_view digest, ByteSink sink) const {
    if (local_) {
      local_->read(digest, sink);
    } else {
      server_->read_from_bucket(address_, digest, sink);
    }
  }

 private:
  std::optional<Bucket> local_;
  FileServer* server_ = nullptr;
  FileServer::BucketAddress address_;
};

void store_in_bucket(const Resource& file, const FileSpec& spec, const NamedBucket& bucket, const PathHandle& handle) {
  check_stack();
  const mode_t mode = handle.status().value_or(FileStatus()).st_mode;
  if (S_ISREG(mode)) {
    const std::string digest = bucket.store(handle);
    const std::string sum = file.is_sensitive("content") ? "[redacted]" : digest;
    file.log(log::Level::Info, fmt::format("Filebucketed {} to {} with sum {}", handle.path(), spec.backup, sum));
  } else if (S_ISDIR(mode)) {
    for (const PathHandle& inner : handle.children()) store_in_bucket(file, spec, bucket, inner);
  }
}

}  // namespace

void check_backup(const Resource& file, const FileSpec& spec) {
  if (backs_up_to_bucket(spec) && file.run().find("Filebucket", spec.backup) == nullptr) {
    reject(file, "backup", fmt::format("Could not find filebucket {}", spec.backup));
  }
}

void read_backup(const Resource& file, const FileSpec& spec, std::string_view digest, ByteSink sink) {
  if (!backs_up_to_bucket(spec)) throw Error("bucket-unnamed", "'backup' names no filebucket to take the content from");
  NamedBucket(file, spec).read(digest, sink);
}

void back_up(const Resource& file, const FileSpec& spec, const PathHandle& handle) {
  const std::optional<FileStatus> status = spec.backup.empty() ? std::nullopt : handle.status();
  if (!status) return;
  const std::string_view kind = kind_name(*status);
  if (kind != "file" && kind != "link" && (kind != "directory" || !spec.force)) {
    file.log(log::Level::Warning, fmt::format("Could not back up file of type {}", kind));
  } else if (backs_up_to_bucket(spec)) {
    store_in_bucket(file, spec, NamedBucket(file, spec), handle);
  } else {
    const PathHandle copy = handle.sibling(handle.name() + spec.backup);
    if (S_ISDIR(copy.status().value_or(FileStatus()).st_mode)) {
      throw Error("backup-in-the-way", "the backup {} is a directory, which is never replaced; use a filebucket",
                  copy.path());
    }
    if (kind == "directory") copy.remove();
    copy_tree(handle, copy);
  }
}

}  // namespace bunraku::engine
