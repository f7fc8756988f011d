#include "engine/types/file/backup.h"

#include "engine/attributes.h"
#include "engine/run.h"
#include "environment/settings.h"
#include "support/stack_guard.h"

namespace bunraku::engine {
namespace {

bool backs_up_to_bucket(const FileSpec& spec) { return !spec.backup.empty() && !spec.backup.starts_with('.'); }

void store_in_bucket(const Resource& file, const FileSpec& spec, const Bucket& bucket, const Place& place) {
  check_stack();
  const mode_t mode = place.status().value_or(FileStatus()).st_mode;
  if (S_ISREG(mode)) {
    const std::string digest = bucket.store(place);
    const std::string sum = file.is_sensitive("content") ? "[redacted]" : digest;
    file.log(log::Level::Info, fmt::format("Filebucketed {} to {} with sum {}", place.path(), spec.backup, sum));
  } else if (S_ISDIR(mode)) {
    for (const Place& inner : place.children()) store_in_bucket(file, spec, bucket, inner);
  }
}

}  // namespace

void check_backup(const Resource& file, const FileSpec& spec) {
  if (backs_up_to_bucket(spec) && file.run().find("Filebucket", spec.backup) == nullptr) {
    reject(file, "backup", fmt::format("Could not find filebucket {}", spec.backup));
  }
}

Bucket bucket_of(const Resource& file, const FileSpec& spec) {
  if (!backs_up_to_bucket(spec)) throw Error("bucket-unnamed", "'backup' names no filebucket to take the content from");
  check_backup(file, spec);
  const Value folder = file.run().find("Filebucket", spec.backup)->get("path");
  if (!folder.is_string()) {
    throw Error("bucket-remote", "Filebucket[{}] is on a server, and only local ones are supported", spec.backup);
  }
  return {folder.as_string(), file.run().settings().string("digest_algorithm")};
}

void back_up(const Resource& file, const FileSpec& spec, const Place& place) {
  const std::optional<FileStatus> status = spec.backup.empty() ? std::nullopt : place.status();
  if (!status) return;
  const std::string_view kind = kind_name(*status);
  if (kind != "file" && kind != "link" && (kind != "directory" || !spec.force)) {
    file.log(log::Level::Warning, fmt::format("Could not back up file of type {}", kind));
  } else if (backs_up_to_bucket(spec)) {
    store_in_bucket(file, spec, bucket_of(file, spec), place);
  } else {
    const Place copy = place.sibling(place.name() + spec.backup);
    if (S_ISDIR(copy.status().value_or(FileStatus()).st_mode)) {
      throw Error("backup-in-the-way", "the backup {} is a folder, which is never replaced; use a filebucket",
                  copy.path());
    }
    if (kind == "directory") copy.remove();
    copy_tree(place, copy);
  }
}

}  // namespace bunraku::engine
