#include "client/filebucket.h"

#include <deque>

#include "engine/files/diff.h"
#include "engine/files/staged_file.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/scratch.h"

namespace bunraku::remote {
namespace {

engine::PathHandle handle_through_links(const std::string& path) {
  return engine::PathHandle::require(absolute_path(path), {.follow_last = true});
}

}  // namespace

Filebucket::Filebucket(const Settings& settings, const std::optional<std::string>& directory) : settings_(settings) {
  if (directory) {
    local_.emplace(*directory, settings.string("digest_algorithm"));
  } else {
    server_ = std::make_unique<OwnServerFiles>(settings, settings.string("environment"));
  }
}

std::string Filebucket::back_up(const std::string& path) const {
  const engine::PathHandle file = handle_through_links(path);
  return local_ ? local_->store(file) : server_->files.store_in_bucket({}, file);
}

void Filebucket::read(std::string_view digest, engine::ByteSink sink) const {
  local_ ? local_->read(digest, sink) : server_->files.read_from_bucket({}, digest, sink);
}

void Filebucket::restore(const std::string& path, std::string_view digest) const {
  const engine::PathHandle target = handle_through_links(path);
  engine::StagedFile::Attributes attributes{.mode = S_IRUSR | S_IWUSR};
  if (const auto status = target.status()) {
    if (!S_ISREG(status->st_mode)) throw Error("file-irregular", "{} is not a plain file", path);
    attributes = {status->st_uid, status->st_gid, status->st_mode & ALLPERMS};
  }
  engine::StagedFile file(target);
  read(digest, [&](std::string_view piece) { file.write(piece); });
  file.seal(attributes);
  file.commit(target);
}

std::string Filebucket::diff(const std::string& from, const std::string& to) const {
  std::deque<engine::StagedFile> copies;
  const auto file_of = [&](const std::string& side) -> std::string {
    if (path_exists(side)) return absolute_path(side);
    if (local_) return local_->contents_path(side);
    const std::string name = absolute_path(join_path(temporary_directory(), base_name(side)));
    engine::StagedFile& copy = copies.emplace_back(engine::PathHandle::require(name, {}));
    read(side, [&](std::string_view piece) { copy.write(piece); });
    copy.seal({.mode = S_IRUSR, .durable = false});
    return copy.handle().path();
  };
  return engine::diff_files(settings_, file_of(from), file_of(to));
}

std::vector<engine::Bucket::Item> Filebucket::list() const {
  if (!local_) throw Error("bucket-remote", "a server's filebucket cannot be listed; give --local or --bucket");
  return local_->list();
}

}  // namespace bunraku::remote
