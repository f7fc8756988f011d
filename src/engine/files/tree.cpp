#include "engine/files/tree.h"

#include <unistd.h>

#include <algorithm>

#include "engine/files/checksum.h"
#include "engine/files/staged_file.h"
#include "support/error.h"
#include "support/glob.h"
#include "support/log.h"
#include "support/stack_guard.h"

namespace bunraku::engine {
namespace {

class TreeLister {
 public:
  explicit TreeLister(const TreeOptions& options) : options_(options) {}

  void descend(const PathHandle& directory, const FileStatus& status, const std::string& prefix) {
    check_stack();
    const bool too_deep = options_.depth && std::cmp_greater_equal(above_.size(), *options_.depth);
    const auto is_this = [&](const FileStatus& other) { return same_file(other, status); };
    if (!S_ISDIR(status.st_mode) || too_deep || std::any_of(above_.begin(), above_.end(), is_this)) return;
    above_.push_back(status);
    for (const PathHandle& child : directory.children()) {
      const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, child.name()); };
      if (std::none_of(options_.ignore.begin(), options_.ignore.end(), matches)) visit(child, prefix + child.name());
    }
    above_.pop_back();
  }

  std::vector<TreeEntry> entries;

 private:
  void visit(const PathHandle& handle, const std::string& relative_path) {
    const std::optional<FileStatus> status = handle.status();
    if (!status) return;
    std::optional<PathHandle> target;
    if (S_ISLNK(status->st_mode) && options_.links.follow_last)
      target = PathHandle::find(handle.path(), options_.links);
    const std::optional<FileStatus> reached = target ? target->status() : std::nullopt;
    entries.push_back({relative_path, reached.value_or(*status)});
    descend(reached ? *target : handle, reached.value_or(*status), relative_path + "/");
  }

  const TreeOptions& options_;
  std::vector<FileStatus> above_;
};

}  // namespace

std::vector<TreeEntry> list_tree(const std::string& root, const TreeOptions& options) {
  constexpr int64_t kManyFiles = 1000;
  const std::optional<PathHandle> handle = PathHandle::find(root, options.links);
  const std::optional<FileStatus> status = handle ? handle->status() : std::nullopt;
  if (!status) return {};
  TreeLister lister(options);
  lister.descend(*handle, *status, "");
  const auto count = static_cast<int64_t>(lister.entries.size());
  if (options.most_files > 0 && count > options.most_files) {
    throw Error("tree-too-large", "The directory '{}' contains {} entries, and max_files allows {}", root, count,
                options.most_files);
  }
  if (options.most_files == 0 && count > kManyFiles) {
    log::warning(
        fmt::format("The directory '{}' contains {} entries, each of which becomes a resource; set max_files "
                    "to limit that, or to silence this",
                    root, count));
  }
  std::sort(lister.entries.begin(), lister.entries.end(),
            [](const TreeEntry& a, const TreeEntry& b) { return a.relative_path < b.relative_path; });
  return std::move(lister.entries);
}

void copy_tree(const PathHandle& from, const PathHandle& to) {
  check_stack();
  const std::optional<FileStatus> status = from.status();
  if (!status) return;
  // Only root can give a copy away, and a copy with another owner must not run as that owner.
  const bool keeps_owner = geteuid() == 0;
  const mode_t mode = status->st_mode & (keeps_owner ? ALLPERMS : ACCESSPERMS);
  if (S_ISREG(status->st_mode)) {
    StagedFile copy(to);
    read_pieces(from.open_file().get(), from.path(), [&](std::string_view piece) { copy.write(piece); });
    copy.seal({.user = keeps_owner ? std::optional(status->st_uid) : std::nullopt,
               .group = keeps_owner ? std::optional(status->st_gid) : std::nullopt,
               .mode = mode,
               .times_of = &*status});
    copy.commit(to);
    return;
  }
  if (S_ISLNK(status->st_mode)) {
    to.make_link(from.link_target());
  } else if (S_ISDIR(status->st_mode)) {
    to.make_directory(S_IRWXU);
    for (const PathHandle& inner : from.children()) copy_tree(inner, to.child(inner.name()));
  } else {
    return;
  }
  if (keeps_owner) to.set_owner(status->st_uid, status->st_gid);
  if (S_ISDIR(status->st_mode)) to.set_mode(mode);
}

}  // namespace bunraku::engine
