#include "hiera/cache.h"

#include "support/file_access.h"
#include "support/file_trace.h"
#include "support/files.h"
#include "support/input_log.h"

namespace bunraku::hiera {

std::optional<FileStamp> data_file_stamp(const std::string& path) {
  const InputLog::Passing passing;
  // Puppet takes a file in an unreadable directory for absent, and answers from the next level.
  const auto status = examine_path(path);
  return status ? std::optional(FileStamp::of(*status)) : std::nullopt;
}

Cache::Entry& Cache::entry(const std::string& path) {
  Entry& found = entries_[path];
  if (found.round != round_) {
    const InputLog::ForRuby by_entry(false);
    const auto stamp = data_file_stamp(path);
    if (stamp != found.stamp || found.doubtful) found = {.stamp = stamp, .doubtful = stamp && stamp->is_recent()};
    found.round = round_;
  }
  return found;
}

Ref<const DataFile> Cache::data(const std::string& path, Format format) {
  // Each round looks for edits, so a server need neither watch every node's data nor start afresh when it changes.
  const FileTrace::Recording untraced(nullptr);
  Entry& found = entry(path);
  const bool by_key = is_logged_by_key(format);
  InputLog::note_passing(by_key ? Input::DataFile : Input::Contents, path);
  std::optional<InputLog::Use> unlogged;
  if (by_key) unlogged.emplace(nullptr);
  if (!found.data || found.data->format() != format || !found.data->is_current())
    found.data = make_ref<DataFile>(path, format);
  return found.data;
}

Ref<const Config> Cache::config(const std::string& path) {
  Entry& found = entry(path);
  const InputLog::Passing passing;
  InputLog::note(Input::Contents, path);
  if (!found.config) found.config = parse_config(add_source(path, read_text_file(path), Quoting::Secret));
  return found.config;
}

}  // namespace bunraku::hiera
