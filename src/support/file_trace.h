#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>

#include "support/file_stamp.h"
#include "support/scoped_value.h"
#include "support/string_map.h"

namespace bunraku {

/// What a process has learnt from the disk through support/files.h, so that it can tell when that is out of date.
class FileTrace {
 public:
  /// Records reads in `trace` for as long as this exists. With null nothing is recorded: for a reader that notices
  /// changes itself.
  class Recording {
   public:
    explicit Recording(FileTrace* trace);

   private:
    ScopedValue<FileTrace*> recording_;
  };

  /// A file is about to be read or a directory listed; or that happened within the last `seconds_ago`.
  static void note_read(const std::string& path, double seconds_ago = 0);
  /// A path was found to hold this kind of file (`S_IFREG` and so on), or with 0 nothing.
  static void note_format(const std::string& path, mode_t format);

  /// A path that is no longer as it was, if there is one. It costs a `stat` for each, but after the first few
  /// times only one for all the absent paths of a directory.
  std::optional<std::string> find_change();

 private:
  struct Contents {
    std::optional<FileStamp> stamp;
    bool doubtful = false;  ///< It was changing as it was read.
  };

  /// Paths that cannot appear unless a directory gains an entry, which changes its stamp.
  struct Absences {
    FileStamp stamp;
    std::set<std::string> paths;
  };

  void group_absences();
  void ungroup_changed_absences();

  StringMap<Contents> contents_;
  StringMap<mode_t> formats_;
  StringMap<Absences> absences_;  ///< By the nearest directory that exists.
  size_t checks_ = 0;
};

}  // namespace bunraku
