#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/files/staged_file.h"
#include "engine/journals.h"
#include "support/function_ref.h"

namespace bunraku::engine {

/// What is kept on disk while a file is being written in place.
struct UndoRecord {
  std::string path;
  /// 0 if there was no such file, and to undo is to remove it.
  uint64_t inode = 0;
  /// Whether `after` is all that the writer meant to write.
  bool complete = false;
  std::string original;
  /// The contents on either side of the latest write.
  std::string before;
  std::string after;

  /// Throws Error for a newer format, or if `bytes` are no record.
  static UndoRecord parse(std::string_view bytes, std::string_view origin);
  std::string serialize() const;
  /// Whether the latest write can have left `contents`, however far it got. If not, someone has changed the file since.
  bool explains(std::string_view contents) const;
};

/// Writes a file in place, where a rename will not do. The space is reserved first, and a synced copy of the old
/// contents is kept until `finish`, from which the next run restores the file if this one is killed.
class Overwrite {
 public:
  Overwrite(PathHandle handle, const Settings& settings);

  /// Makes the file if it is absent. `prepare` gets its descriptor before anything is written. Throws Error; the
  /// caller must then `undo`.
  void write(std::string bytes, bool complete, FunctionRef<void(int)> prepare);
  /// What the last `write` was given, if there was one.
  const std::string* written() const { return record_ ? &record_->after : nullptr; }
  /// Both drop the copy, unless they fail. `undo` leaves a file that someone else has changed.
  void finish();
  void undo();

 private:
  void keep_record();

  PathHandle handle_;
  JournalDirectory directory_;
  std::optional<UndoRecord> record_;
  std::string record_path_;
  std::unique_ptr<StagedFile> record_file_;  ///< Its lock tells other runs that this one is alive.
};

/// Undoes what killed runs left half written, and logs that. In no-op mode it only logs.
void restore_overwritten_files(Run& run);

}  // namespace bunraku::engine
