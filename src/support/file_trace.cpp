#include "support/file_trace.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>

#include "support/files.h"
#include "support/input_log.h"

namespace bunraku {
namespace {

FileTrace*& recording_trace() {
  static FileTrace* trace = nullptr;
  return trace;
}

/// Grouping costs more than a check, so it waits for a process that has made a few, and is seldom done again.
constexpr size_t kFirstGrouping = 4;
constexpr size_t kGroupingPeriod = 32;

/// On some network and FUSE file systems, a new entry leaves its directory's stamp as it was.
bool stamps_directories(const std::string& directory) {
  constexpr uint32_t kKnown[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
                                 OVERLAYFS_SUPER_MAGIC};
  struct statfs system{};
  return statfs(directory.c_str(), &system) == 0 &&
         std::ranges::count(kKnown, static_cast<uint32_t>(system.f_type)) > 0;
}

struct StampedDirectory {
  std::string path;
  FileStamp stamp;
};

/// The directory that lacks the next name on the way to an absent path. Nothing if its stamp proves too little, or if
/// the name is there, as a link that leads nowhere is.
std::optional<StampedDirectory> directory_lacking(std::string path) {
  while (path.starts_with('/') && !path.ends_with('/')) {
    std::string directory(parent_path(path));
    // The stamp comes first, so an entry that is made after the look below changes it.
    if (const std::optional<FileStamp> stamp = FileStamp::of(directory)) {
      struct stat status{};
      const bool trusted = !stamp->is_recent() && stamps_directories(directory);
      if (!trusted || lstat(path.c_str(), &status) == 0 || errno != ENOENT) break;
      return StampedDirectory{std::move(directory), *stamp};
    }
    path = std::move(directory);
  }
  return std::nullopt;
}

}  // namespace

FileTrace::Recording::Recording(FileTrace* trace) : recording_(recording_trace(), trace) {}

void FileTrace::note_read(const std::string& path, double seconds_ago) {
  InputLog::note(Input::Contents, path);
  FileTrace* trace = recording_trace();
  if (trace == nullptr || trace->contents_.contains(path)) return;
  const std::optional<FileStamp> stamp = FileStamp::of(path);
  trace->contents_[path] = {stamp, stamp && stamp->is_recent(seconds_ago)};
  // The stamp now stands for the format too, unless the file came or went since that was noted.
  const auto format = trace->formats_.find(path);
  if (format != trace->formats_.end() && (format->second != 0) == stamp.has_value()) trace->formats_.erase(format);
}

void FileTrace::note_format(const std::string& path, mode_t format) {
  FileTrace* trace = recording_trace();
  if (trace != nullptr && !trace->contents_.contains(path)) trace->formats_.try_emplace(path, format);
}

void FileTrace::group_absences() {
  const auto grouped = [&](const std::string& path) {
    const std::optional<StampedDirectory> directory = directory_lacking(path);
    if (!directory) return false;
    Absences& group = absences_.try_emplace(directory->path, Absences{.stamp = directory->stamp}).first->second;
    if (group.stamp != directory->stamp) return false;
    group.paths.insert(path);
    return true;
  };
  std::erase_if(formats_, [&](const auto& noted) { return noted.second == 0 && grouped(noted.first); });
  std::erase_if(contents_, [&](const auto& noted) { return !noted.second.stamp && grouped(noted.first); });
}

/// The new entry may be of no concern, so each path is looked at by itself again.
void FileTrace::ungroup_changed_absences() {
  std::erase_if(absences_, [&](const auto& group) {
    if (FileStamp::of(group.first) == group.second.stamp) return false;
    for (const std::string& path : group.second.paths) formats_[path] = 0;
    return true;
  });
}

std::optional<std::string> FileTrace::find_change() {
  if (++checks_ % kGroupingPeriod == kFirstGrouping) group_absences();
  ungroup_changed_absences();
  for (const auto& [path, seen] : contents_) {
    if (seen.doubtful || FileStamp::of(path) != seen.stamp) return path;
  }
  for (const auto& [path, format] : formats_) {
    struct stat status{};
    const bool found = stat(path.c_str(), &status) == 0;
    // Behind a directory that has been closed since, the file may exist by now.
    if ((found ? status.st_mode & S_IFMT : 0) != format || (!found && errno == EACCES)) return path;
  }
  return std::nullopt;
}

}  // namespace bunraku
