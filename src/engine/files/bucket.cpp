#include "engine/files/bucket.h"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "engine/files/staged_file.h"
#include "engine/files/tree.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// Old contents may be secret, so no part of a bucket is open to all.
void make_bucket_directory(const std::string& path) {
  if (is_directory(path)) return;
  make_bucket_directory(std::string(parent_path(path)));
  make_directories(path, S_IRWXU | S_IRGRP | S_IXGRP);
}

}  // namespace

Bucket::Bucket(std::string_view directory, std::string_view algorithm)
    : directory_(absolute_path(directory)), kind_(ChecksumKind::named(algorithm)) {
  if (kind_ == nullptr || !kind_->algorithm) throw Error("digest-unknown", "'{}' is not a known digest", algorithm);
}

std::string Bucket::directory_of(std::string_view digest) const {
  constexpr size_t kLevels = 8;
  std::string path = directory_;
  for (const char digit : digest.substr(0, kLevels)) path = join_path(path, {&digit, 1});
  return join_path(path, digest);
}

std::string Bucket::store(const PathHandle& file) const {
  make_parent_directories(directory_);
  make_bucket_directory(directory_);
  // The digest is taken from the very bytes that are copied, so the two agree even if the file is being written.
  StagedFile copy(PathHandle::require(join_path(directory_, "contents"), {.trusted = true}));
  Checksummer sum(*kind_);
  read_pieces(file.open_file().get(), file.path(), [&](std::string_view piece) {
    sum.update(piece);
    copy.write(piece);
  });
  copy.seal({.mode = S_IRUSR | S_IRGRP});
  std::string digest = sum.finish().value;
  const std::string directory = directory_of(digest);
  make_bucket_directory(directory);
  copy.commit(PathHandle::require(join_path(directory, "contents"), {.trusted = true}));
  add_to_list(digest, "paths", file.path());
  return digest;
}

std::string Bucket::store_contents(std::string_view contents) const {
  Checksummer sum(*kind_);
  sum.update(contents);
  std::string digest = sum.finish().value;
  make_parent_directories(directory_);
  make_bucket_directory(directory_of(digest));
  write_file_atomically(join_path(directory_of(digest), "contents"), contents, S_IRUSR | S_IRGRP);
  return digest;
}

void Bucket::add_to_list(std::string_view digest, std::string_view list, std::string_view line) const {
  const std::string directory = directory_of(digest);
  // A backup without the lock is still better than none.
  const Descriptor lock = lock_directory_if_possible(directory);
  if (list_has(digest, list, line)) return;
  const std::string path = join_path(directory, list);
  write_file_atomically(path, fmt::format("{}{}\n", read_file_if_present(path).value_or(""), line),
                        S_IRUSR | S_IWUSR | S_IRGRP);
}

bool Bucket::list_has(std::string_view digest, std::string_view list, std::string_view line) const {
  const std::string lines = read_file_if_present(join_path(directory_of(digest), list)).value_or("");
  return contains("\n" + lines, fmt::format("\n{}\n", line));
}

std::string Bucket::contents_path(std::string_view digest) const {
  const bool well_formed = !digest.empty() && digest.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  if (!well_formed) throw Error("digest-invalid", "'{}' is not a checksum", digest);
  std::string path = join_path(directory_of(digest), "contents");
  if (!is_file(path))
    throw Error(errors::kBucketLacksFile, "the filebucket {} has no file with the sum {}", directory_, digest);
  return path;
}

void Bucket::read(std::string_view digest, ByteSink sink) const {
  const PathHandle kept = PathHandle::require(contents_path(digest), {.follow_last = true, .trusted = true});
  read_pieces(kept.open_file().get(), kept.path(), sink);
}

std::vector<Bucket::Item> Bucket::list() const {
  std::vector<Item> items;
  const TreeOptions everything{.links = {.follow_last = true, .trusted = true}, .most_files = -1};
  for (const auto& [relative_path, status] : list_tree(directory_, everything)) {
    if (base_name(relative_path) != "paths" || !S_ISREG(status.st_mode)) continue;
    const std::string digest(base_name(parent_path(relative_path)));
    const std::string paths = read_file(join_path(directory_, relative_path));
    for (const std::string_view path : split(trim(paths), "\n")) {
      items.push_back({std::string(path), status.st_mtime, digest});
    }
  }
  std::stable_sort(items.begin(), items.end(),
                   [](const Item& a, const Item& b) { return std::tie(a.path, a.time) < std::tie(b.path, b.time); });
  return items;
}

}  // namespace bunraku::engine
