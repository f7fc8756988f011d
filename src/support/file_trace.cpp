#include "support/file_trace.h"

#include <cerrno>

namespace bunraku {
namespace {

FileTrace*& recording_trace() {
  static FileTrace* trace = nullptr;
  return trace;
}

}  // namespace

FileTrace::Recording::Recording(FileTrace* trace) : recording_(recording_trace(), trace) {}

void FileTrace::note_read(const std::string& path, double seconds_ago) {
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

std::optional<std::string> FileTrace::find_change() const {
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
